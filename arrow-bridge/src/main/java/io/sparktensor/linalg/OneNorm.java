package io.sparktensor.linalg;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Estimates the 1-norm of a square matrix from three products with a few columns: one round of Higham and Tisseur's
 * block form of Hager's method. The estimate is a lower bound, and rarely under a third of the true value.
 */
final class OneNorm {
    static final int PROBES = 4;

    /** Multiplies {@link #PROBES} columns, in row-major order, by the matrix or its transpose. */
    interface Product {
        double[] of(double[] columns, boolean transposed);
    }

    private OneNorm() {}

    static double estimate(int order, Product product) {
        double[] x = new double[order * PROBES];
        if (order <= PROBES) {
            return largestColumnSum(
                    product.of(units(x, IntStream.range(0, order).toArray()), false));
        }
        SplittableRandom random = new SplittableRandom(0);
        Arrays.setAll(x, i -> (i % PROBES == 0 || random.nextBoolean() ? 1.0 : -1.0) / order);
        double[] image = product.of(x, false);
        // The gradient of the norm shows which columns are likely the largest.
        Arrays.setAll(x, i -> (image[i] < 0 ? -1.0 : 1.0) / order);
        double[] slopes = largestInRows(product.of(x, true));
        int[] steepest = new int[PROBES];
        for (int probe = 0; probe < PROBES; probe++) {
            for (int row = 0; row < order; row++) {
                steepest[probe] = slopes[row] > slopes[steepest[probe]] ? row : steepest[probe];
            }
            slopes[steepest[probe]] = -1;
        }
        return Math.max(largestColumnSum(image), largestColumnSum(product.of(units(x, steepest), false)));
    }

    /** Returns the largest magnitude in each row of {@link #PROBES} columns. */
    static double[] largestInRows(double[] columns) {
        double[] largest = new double[columns.length / PROBES];
        for (int i = 0; i < columns.length; i++) {
            largest[i / PROBES] = Math.max(largest[i / PROBES], Math.abs(columns[i]));
        }
        return largest;
    }

    private static double[] units(double[] columns, int[] rows) {
        Arrays.fill(columns, 0);
        for (int probe = 0; probe < rows.length; probe++) {
            columns[rows[probe] * PROBES + probe] = 1;
        }
        return columns;
    }

    private static double largestColumnSum(double[] columns) {
        double[] sums = new double[PROBES];
        for (int i = 0; i < columns.length; i++) {
            sums[i % PROBES] += Math.abs(columns[i]);
        }
        return largestInRows(sums)[0];
    }
}
