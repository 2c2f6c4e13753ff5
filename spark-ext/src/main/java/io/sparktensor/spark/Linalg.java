package io.sparktensor.spark;

/**
 * Factorizations and solvers for one distributed matrix, with results that can check themselves. Integer input becomes
 * float64. For batches of matrices and for PyTorch's own signatures, use the methods of {@link DistributedTensor}.
 */
public final class Linalg {
    private Linalg() {}

    /** Factors a symmetric positive definite matrix, reading only its lower triangle. */
    public static Cholesky cholesky(DistributedTensor a) {
        return Cholesky.of(a);
    }

    /** Factors a matrix of any shape with partial pivoting. */
    public static Lu lu(DistributedTensor a) {
        return Lu.of(a);
    }

    /** Returns X with {@code A X = B} for a square A, by {@link #lu}. A vector B gives a vector X. */
    public static DistributedTensor solve(DistributedTensor a, DistributedTensor b) {
        return Lu.solve(a, b);
    }
}
