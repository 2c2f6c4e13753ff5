package io.sparktensor.linalg;

import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.stream.Stream;

/** Factors for the rows and columns of a square matrix that take their units out of it: {@code diag(rows) A diag(columns)}. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Equilibration(double[] rows, double[] columns) {
    /** Factors within this ratio of each other are not worth a second factorization. */
    private static final int EVEN = 16;

    /** Further from 1 than this, sums and reciprocals may leave the range of float32. */
    private static final double MODERATE = 0x1p60;

    /** Measures a matrix. */
    public interface Magnitudes {
        /** Returns the largest magnitude in each row with the columns scaled, or in each column with the rows scaled. */
        double[] largest(boolean ofRows, double[] scales);
    }

    /** Returns one factor for all rows and columns. */
    public static Equilibration uniform(int order, double factor) {
        double[] factors = new double[order];
        Arrays.fill(factors, factor);
        return new Equilibration(factors, factors);
    }

    /**
     * Returns the powers of two that bring the largest element of each row and column near 1. LAPACK always takes the
     * rows first, which fails on a sparse matrix whose columns have the different units.
     */
    static Equilibration of(int order, Magnitudes matrix, boolean rowsFirst) {
        double[] first = reciprocals(matrix.largest(rowsFirst, uniform(order, 1).rows));
        double[] second = reciprocals(matrix.largest(!rowsFirst, first));
        return rowsFirst ? new Equilibration(first, second) : new Equilibration(second, first);
    }

    /** Returns a local matrix with each row times a factor, in its own dtype. */
    static Tensor scaleRows(Tensor matrix, double[] factors) {
        return new Equilibration(factors, uniform(matrix.shape().intSize(1), 1).columns).scale(matrix);
    }

    /** Measures a local matrix. */
    static Magnitudes magnitudes(Tensor matrix) {
        return (ofRows, scales) -> {
            double[] values = (ofRows ? matrix : Matrices.transposed(matrix)).toDoubleArray();
            double[] largest = new double[scales.length];
            for (int i = 0; i < values.length; i++) {
                int line = i / scales.length;
                largest[line] = Math.max(largest[line], Math.abs(values[i]) * scales[i % scales.length]);
            }
            return largest;
        };
    }

    /** Returns the equilibrated form of a local matrix, in its own dtype. */
    Tensor scale(Tensor matrix) {
        double[] values = matrix.toDoubleArray();
        Arrays.setAll(values, i -> values[i] * rows[i / columns.length] * columns[i % columns.length]);
        return Precision.to(matrix.dtype(), Tensor.of(values, rows.length, columns.length));
    }

    /** Tells whether scaling would change little. */
    boolean isIdle() {
        return Stream.of(rows, columns)
                .map(factors -> Arrays.stream(factors).summaryStatistics())
                .allMatch(range ->
                        range.getMax() <= Math.min(MODERATE, EVEN * range.getMin()) && range.getMin() >= 1 / MODERATE);
    }

    private static double[] reciprocals(double[] sizes) {
        return Arrays.stream(sizes)
                .map(size -> size == 0 ? 1 : Math.scalb(1.0, -Math.getExponent(size)))
                .toArray();
    }
}
