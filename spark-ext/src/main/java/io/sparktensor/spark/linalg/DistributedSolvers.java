package io.sparktensor.spark.linalg;

import io.sparktensor.linalg.Determinant;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.linalg.SolverKernel;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import java.util.List;
import java.util.Optional;

/** Chooses the distributed algorithm for a solver's kernel. */
final class DistributedSolvers {
    private DistributedSolvers() {}

    /** Returns nothing for a kernel that always runs in one task. */
    static Optional<Outcome> run(Algebra algebra, SolverKernel kernel, List<Blocks> operands) {
        Blocks a = operands.get(0);
        Blocks b = operands.get(operands.size() - 1);
        Outcome outcome = null;
        if (kernel instanceof SolverKernel.Cholesky cholesky) {
            algebra.chose("Cholesky in tiles");
            Blocks factor = BlockedCholesky.factor(a, cholesky.upper());
            outcome = Outcome.of(algebra.hold(factor)).with(new CholeskyFactor(factor));
        } else if (kernel instanceof SolverKernel.CholeskySolve solve) {
            outcome = Outcome.of(algebra.hold(new CholeskyFactor(a).solve(b, solve.checked())));
        } else if (kernel instanceof SolverKernel.CholeskyInverse inverse) {
            outcome = Outcome.of(algebra.hold(new CholeskyFactor(a).inverse(inverse.checked())));
        } else if (kernel instanceof SolverKernel.TriangularSolve solve) {
            outcome = Outcome.of(algebra.hold(BlockedTriangularSolve.solve(solve.triangle(), a, b)));
        } else if (kernel instanceof SolverKernel.LuSolve solve) {
            outcome = Outcome.of(
                    algebra.hold(LuFactors.solve(a, Pivots.of(operands.get(1).collect("pivots")), b, solve.checked())));
        } else if (kernel instanceof SolverKernel.Lu options) {
            LuSystem lu = LuSystem.factor(algebra, a, options.pivot());
            outcome = new Outcome(
                    lu,
                    List.of(
                            () -> Node.of(lu.factors().packed()),
                            () -> Node.of(lu.factors().pivots()),
                            () -> Node.of(options.checked(lu.factors().info()))),
                    0);
        } else if (kernel instanceof SolverKernel.Solve solve) {
            LuSystem lu = LuSystem.factor(algebra, a, true);
            outcome = Outcome.of(
                    algebra.hold(lu.solve(b, solve.checked())),
                    Node.of(lu.factors().packed()));
        } else if (kernel instanceof SolverKernel.LinearSystem system) {
            DistributedSystem solved =
                    DistributedSystem.solve(algebra, a, b, system.positiveDefinite(), system.checked());
            outcome = Outcome.of(solved.x()).with(solved);
        } else if (kernel instanceof SolverKernel.Inverse inverse) {
            Blocks x = LuSystem.factor(algebra, a, true).inverse(inverse.checked());
            algebra.releaseAll();
            outcome = Outcome.of(algebra.hold(x));
        } else if (kernel instanceof SolverKernel.LogDeterminant) {
            Determinant determinant =
                    LuSystem.factor(algebra, a, true).factors().determinant();
            algebra.releaseAll();
            outcome = Outcome.of(
                    determinant.toTensors(a.dtype()).stream().map(Node::of).toList());
        }
        return Optional.ofNullable(outcome);
    }
}
