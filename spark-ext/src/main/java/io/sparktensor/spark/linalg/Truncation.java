package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Real;

/**
 * How many of the largest singular values or eigenvalues are wanted, and how far an iteration for them goes.
 *
 * @param tolerance on each pair's residual, as a fraction of its own value
 * @param fallback whether an iteration that ends short of it gives way to the full factorization, where that fits
 */
public record Truncation(int count, double tolerance, int iterations, long seed, boolean fallback) {
    /** Past this order a full factorization takes far longer than a caller of top-k expects. */
    public static final int LARGEST_FALLBACK = 8192;

    /** Returns the default tolerance for factors of a dtype. */
    public static double usualTolerance(DType precision) {
        return Real.of(precision).pick(1e-6, 1e-10);
    }

    /** Tells whether the result of an iteration is replaced by that of the full factorization. */
    boolean fallsBack(double shortfall, long order) {
        return shortfall != 0 && fallback && order <= LARGEST_FALLBACK;
    }
}
