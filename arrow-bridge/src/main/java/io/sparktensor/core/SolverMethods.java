package io.sparktensor.core;

/**
 * The results of Cholesky, LU and the solvers on them, for a matrix or a batch of matrices. All take float32 or float64.
 * Right-hand sides are matrices, and their batch broadcasts against that of the system. A factorization refuses NaN and
 * infinities with their place.
 *
 * <p>As in PyTorch, a solver is called on the right-hand side: {@code b.solve(a)}, {@code b.choleskySolve(l)}.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface SolverMethods<T> extends TensorValue<T> {
    /** A solution, and the packed LU factors that gave it. */
    record LuSolution<T>(T solution, T lu) {}

    /** A solution, and the coefficients broadcast over its batch. */
    record TriangularSolution<T>(T solution, T coefficients) {}

    /** L below the diagonal and U on and above it; int32 1-based row swaps; the first zero pivot from 1, or 0. */
    record PackedLu<T>(T lu, T pivots, T info) {}

    /** {@code A = P L U}; what was not asked for is an empty vector. */
    record LuMatrices<T>(T p, T l, T u) {}

    /** The sign of a determinant, which is 0 for a singular matrix, and the logarithm of its magnitude. */
    record SignedLogarithm<T>(T sign, T logAbsDet) {}
}
