package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Precision;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Estimates a condition number in the 1-norm from three solves with a few right-hand sides: one round of Higham and
 * Tisseur's block form of Hager's method. The estimate is a lower bound, and rarely under a third of the true value.
 */
public final class ConditionEstimate {
    private static final int PROBES = 4;

    private final Blocks factor;
    private final int size;

    /** Right-hand sides are scaled by this, which keeps the solutions in range for a tiny or huge A. */
    private final double scale;

    private ConditionEstimate(Blocks factor, double norm) {
        this.factor = factor;
        this.size = factor.shape().intSize(0);
        this.scale = Math.scalb(1.0, Math.getExponent(Math.sqrt(norm)));
    }

    /**
     * Returns the estimate for a square A.
     *
     * @param norm the 1-norm of A
     * @param solve gives {@code inv(A) B}
     * @param solveTransposed gives {@code inv(A)' B}
     */
    public static double of(
            Blocks factor, double norm, UnaryOperator<Blocks> solve, UnaryOperator<Blocks> solveTransposed) {
        if (factor.shape().count() == 0) {
            return 1;
        }
        ConditionEstimate estimate = new ConditionEstimate(factor, norm);
        double condition = norm / estimate.scale * estimate.scaledInverseNorm(solve, solveTransposed);
        return Double.isNaN(condition) ? Double.POSITIVE_INFINITY : Math.max(1, condition);
    }

    private double scaledInverseNorm(UnaryOperator<Blocks> solve, UnaryOperator<Blocks> solveTransposed) {
        SplittableRandom random = new SplittableRandom(0);
        double[] probes = new double[size * PROBES];
        Arrays.setAll(probes, i -> i % PROBES == 0 || random.nextBoolean() ? 1 : -1);
        double[] x = apply(solve, probes);

        // The gradient of the norm shows which columns of the inverse are likely the largest.
        double[] gradient = apply(
                solveTransposed,
                Arrays.stream(x).map(value -> value < 0 ? -1 : 1).toArray());
        double[] slopes = new double[size];
        for (int i = 0; i < gradient.length; i++) {
            slopes[i / PROBES] = Math.max(slopes[i / PROBES], Math.abs(gradient[i]));
        }
        List<Integer> steepest = IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.comparingDouble(row -> -slopes[row]))
                .limit(PROBES)
                .toList();
        double[] units = new double[size * PROBES];
        for (int probe = 0; probe < steepest.size(); probe++) {
            units[steepest.get(probe) * PROBES + probe] = 1;
        }
        return Math.max(largestColumnSum(x) / size, largestColumnSum(apply(solve, units)));
    }

    private double[] apply(UnaryOperator<Blocks> solve, double[] values) {
        Tensor exact =
                Tensor.of(Arrays.stream(values).map(value -> value * scale).toArray(), size, PROBES);
        Tensor b = Precision.to(factor.dtype(), exact);
        Blocks x = solve.apply(Blocks.distribute(factor.spark(), b, Grid.whole(b.shape())));
        try {
            return x.collect("condition estimate").toDoubleArray();
        } finally {
            x.unpersist();
        }
    }

    private static double largestColumnSum(double[] values) {
        double[] sums = new double[PROBES];
        for (int i = 0; i < values.length; i++) {
            sums[i % PROBES] += Math.abs(values[i]);
        }
        return Arrays.stream(sums).max().orElseThrow();
    }
}
