package io.sparktensor.ops;

/** Cholesky, LU and the solvers that are built on them. */
final class SolverOperators {
    private SolverOperators() {}

    static void declare(Family family) {}
}
