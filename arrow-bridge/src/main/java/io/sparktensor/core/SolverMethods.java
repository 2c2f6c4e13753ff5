package io.sparktensor.core;

import java.util.List;

/**
 * Cholesky, LU and the solvers that are built on them, for a matrix or a batch of matrices. All take float32 or float64.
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

    /** Solves {@code A X = this}. Refuses an A that is singular to working precision. */
    default LuSolution<T> solve(Operand a) {
        return solve(a, true);
    }

    /** As {@link #solve(Operand)}. Without {@code checkCondition}, only an exact zero pivot is refused. */
    default LuSolution<T> solve(Operand a, boolean checkCondition) {
        List<Object> outputs = Calls.all(this, "solve", a, checkCondition);
        return new LuSolution<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Solves {@code this X = B}, for a matrix or one vector B. Refuses a matrix that is singular to working precision. */
    default T linalgSolve(Operand b) {
        return Calls.on(this, "linalg_solve", b);
    }

    /** As {@link #linalgSolve}, from the upper or lower triangle of a positive definite matrix. */
    default T solveSpd(Operand b, boolean upper) {
        return Calls.on(this, "solve_spd", b, upper);
    }

    /** Returns the inverse. Refuses a matrix that is singular to working precision. */
    default T inv() {
        return Calls.on(this, "inv");
    }

    /** As {@link #inv()}. Without {@code checkCondition}, only an exact zero pivot is refused. */
    default T inv(boolean checkCondition) {
        return Calls.on(this, "inv", checkCondition);
    }

    /** Returns the determinant in a form that does not overflow. */
    default SignedLogarithm<T> slogdet() {
        List<Object> outputs = Calls.all(this, "slogdet");
        return new SignedLogarithm<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Solves {@code A X = this} for the upper or the lower triangle of A. */
    default TriangularSolution<T> triangularSolve(Operand a, boolean upper) {
        return triangularSolve(a, upper, false, false);
    }

    /** Solves {@code A X = this}, or {@code A' X = this}, for a triangle of A, whose diagonal may be taken as ones. */
    default TriangularSolution<T> triangularSolve(Operand a, boolean upper, boolean transpose, boolean unitriangular) {
        List<Object> outputs = Calls.all(this, "triangular_solve", a, upper, transpose, unitriangular);
        return new TriangularSolution<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Solves {@code this X = B} for the upper or the lower triangle of this matrix. */
    default T linalgSolveTriangular(Operand b, boolean upper) {
        return linalgSolveTriangular(b, upper, true, false);
    }

    /** Solves {@code this X = B} if {@code left}, else {@code X this = B}, for a triangle of this matrix. */
    default T linalgSolveTriangular(Operand b, boolean upper, boolean left, boolean unitriangular) {
        return Calls.on(this, "linalg_solve_triangular", b, upper, left, unitriangular);
    }

    /** Returns L with {@code this = L L'}. Only the lower triangle is read. */
    default T cholesky() {
        return cholesky(false);
    }

    /** Returns U with {@code this = U' U} if {@code upper}, else L. Only the same triangle is read. */
    default T cholesky(boolean upper) {
        return Calls.on(this, "cholesky", upper);
    }

    /** Solves {@code L L' X = this}. */
    default T choleskySolve(Operand factor) {
        return choleskySolve(factor, false);
    }

    /** Solves {@code A X = this}, given the upper or the lower Cholesky factor of A. */
    default T choleskySolve(Operand factor, boolean upper) {
        return Calls.on(this, "cholesky_solve", factor, upper);
    }

    /** As {@link #choleskySolve(Operand, boolean)}. Without {@code checkCondition}, it gives the raw result. */
    default T choleskySolve(Operand factor, boolean upper, boolean checkCondition) {
        return Calls.on(this, "cholesky_solve", factor, upper, checkCondition);
    }

    /** Returns the inverse of the matrix whose lower Cholesky factor this is. */
    default T choleskyInverse() {
        return choleskyInverse(false);
    }

    /** Returns the inverse of the matrix whose upper or lower Cholesky factor this is. */
    default T choleskyInverse(boolean upper) {
        return Calls.on(this, "cholesky_inverse", upper);
    }

    /** As {@link #choleskyInverse(boolean)}. Without {@code checkCondition}, it gives the raw result. */
    default T choleskyInverse(boolean upper, boolean checkCondition) {
        return Calls.on(this, "cholesky_inverse", upper, checkCondition);
    }

    /** Returns the LU factors with partial pivoting, and refuses a zero pivot. */
    default PackedLu<T> luWithInfo() {
        return luWithInfo(true, true);
    }

    /** Returns the LU factors; a zero pivot is an error if {@code checkErrors}, and is else left in {@code info}. */
    default PackedLu<T> luWithInfo(boolean pivot, boolean checkErrors) {
        List<Object> outputs = Calls.all(this, "lu_with_info", pivot, checkErrors);
        return new PackedLu<>(
                Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1), Calls.tensor(this, outputs, 2));
    }

    /** Solves {@code A X = this}, given the result of {@link #luWithInfo} for A. */
    default T luSolve(Operand lu, Operand pivots) {
        return Calls.on(this, "lu_solve", lu, pivots);
    }

    /** As {@link #luSolve(Operand, Operand)}. Without {@code checkCondition}, it gives the raw result. */
    default T luSolve(Operand lu, Operand pivots, boolean checkCondition) {
        return Calls.on(this, "lu_solve", lu, pivots, checkCondition);
    }

    /** With these packed factors from {@link #luWithInfo}, returns P, L and U. */
    default LuMatrices<T> luUnpack(Operand pivots) {
        return luUnpack(pivots, true, true);
    }

    /** With these packed factors, returns L and U if {@code unpackData}, and P if {@code unpackPivots}. */
    default LuMatrices<T> luUnpack(Operand pivots, boolean unpackData, boolean unpackPivots) {
        List<Object> outputs = Calls.all(this, "lu_unpack", pivots, unpackData, unpackPivots);
        return new LuMatrices<>(
                Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1), Calls.tensor(this, outputs, 2));
    }

    /** Returns these {@code info} values of {@link #luWithInfo} if all are 0; else names the batch element that failed. */
    default T checkErrors() {
        return Calls.on(this, "check_errors");
    }

    /** As {@link #checkErrors()}, for the {@code info} of a named operator; one with "cholesky" means a leading minor. */
    default T checkErrors(String apiName) {
        return Calls.on(this, "check_errors", apiName);
    }
}
