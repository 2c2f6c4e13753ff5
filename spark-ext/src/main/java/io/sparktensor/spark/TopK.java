package io.sparktensor.spark;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.linalg.Truncation;
import java.util.OptionalDouble;

/**
 * Asks for the k largest singular values or eigenvalues only. Immutable.
 *
 * <p>A tall or small matrix is decomposed exactly, and then cut. For any other, a randomized iteration runs until each
 * pair's residual is within a tolerance of its own value. If the allowed iterations end first, the full factorization
 * takes over up to order 8192; past that, a {@link NotConvergedException} carries the partial result.
 */
public final class TopK {
    private static final int ITERATIONS = 200;

    private final int k;
    private final OptionalDouble tolerance;
    private final int iterations;
    private final long seed;
    private final boolean fallback;

    private TopK(int k, OptionalDouble tolerance, int iterations, long seed, boolean fallback) {
        this.k = k;
        this.tolerance = tolerance;
        this.iterations = iterations;
        this.seed = seed;
        this.fallback = fallback;
    }

    /** Returns the request for k values, with a tolerance of 1e-10 (1e-6 for float32), 200 iterations and seed 0. */
    public static TopK of(int k) {
        if (k < 1) {
            throw Kind.ARGUMENT.error("k is %d, but must be positive", k);
        }
        return new TopK(k, OptionalDouble.empty(), ITERATIONS, 0, true);
    }

    /** Sets the largest residual of a pair, such as {@code |A v - w v|}, as a fraction of its own value. */
    public TopK tolerance(double fraction) {
        if (!(fraction > 0 && fraction < 1)) {
            throw Kind.ARGUMENT.error("the tolerance is %s, but must lie between 0 and 1", fraction);
        }
        return new TopK(k, OptionalDouble.of(fraction), iterations, seed, fallback);
    }

    /** Sets the most iterations; each reads the matrix twice for an SVD, and once for eigenvalues. */
    public TopK maxIterations(int count) {
        if (count < 1) {
            throw Kind.ARGUMENT.error("the iterations are %d, but must be at least 1", count);
        }
        return new TopK(k, tolerance, count, seed, fallback);
    }

    /** Sets the seed of the random start. */
    public TopK seed(long value) {
        return new TopK(k, tolerance, iterations, value, fallback);
    }

    /** Sets whether the full factorization may take over. Without it, an iteration that ends early is always an error. */
    public TopK fallback(boolean allowed) {
        return new TopK(k, tolerance, iterations, seed, allowed);
    }

    Truncation on(MatrixInput a) {
        long most = Math.min(a.rows(), a.columns());
        if (k > most) {
            throw Kind.ARGUMENT.error(
                    "k is %d, but a matrix of %d x %d has only %d values", k, a.rows(), a.columns(), most);
        }
        return new Truncation(k, tolerance.orElse(Truncation.usualTolerance(a.dtype())), iterations, seed, fallback);
    }
}
