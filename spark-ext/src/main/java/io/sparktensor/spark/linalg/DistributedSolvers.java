package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.linalg.SolverKernel;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Chooses the distributed algorithm for a solver's kernel. */
final class DistributedSolvers {
    private DistributedSolvers() {}

    /** Returns the kernel's outputs, or nothing if it is one that always runs in one task. */
    static Optional<List<Blocks>> apply(SolverKernel kernel, List<Blocks> operands) {
        if (operands.stream()
                .anyMatch(operand ->
                        operand.shape().rank() == 2 && operand.shape().count() == 0)) {
            return Optional.empty();
        }
        try {
            return Optional.of(run(kernel, operands)).filter(outputs -> !outputs.isEmpty());
        } catch (TensorException error) {
            throw error.at(kernel.operator());
        }
    }

    private static List<Blocks> run(SolverKernel kernel, List<Blocks> operands) {
        Blocks a = operands.get(0);
        Blocks b = operands.get(operands.size() - 1);
        if (kernel instanceof SolverKernel.Cholesky cholesky) {
            return List.of(BlockedCholesky.factor(a, cholesky.upper()));
        }
        if (kernel instanceof SolverKernel.CholeskySolve) {
            return List.of(new CholeskyFactor(a).solve(b));
        }
        if (kernel instanceof SolverKernel.CholeskyInverse) {
            return List.of(new CholeskyFactor(a).inverse());
        }
        if (kernel instanceof SolverKernel.TriangularSolve solve) {
            return List.of(BlockedTriangularSolve.solve(solve.triangle(), a, b));
        }
        if (kernel instanceof SolverKernel.LuSolve) {
            return List.of(LuFactors.solve(a, Pivots.of(operands.get(1).collect("pivots")), b));
        }
        if (kernel instanceof SolverKernel.Lu options) {
            return keeping(
                    BlockedLu.factor(a, options.pivot()),
                    lu -> List.of(lu.packed(), small(a, lu.pivots()), small(a, options.checked(lu.info()))));
        }
        if (kernel instanceof SolverKernel.Solve) {
            return keeping(
                    BlockedLu.factor(a, true), lu -> List.of(solved(a, lu, system -> system.solve(b)), lu.packed()));
        }
        if (kernel instanceof SolverKernel.Inverse) {
            return keeping(BlockedLu.factor(a, true), lu -> List.of(solved(a, lu, LuSystem::inverse)));
        }
        if (kernel instanceof SolverKernel.LogDeterminant) {
            return keeping(
                    BlockedLu.factor(a, true),
                    lu -> lu.determinant().toTensors(a.dtype()).stream()
                            .map(number -> small(a, number))
                            .toList());
        }
        return List.of();
    }

    private static Blocks solved(Blocks a, LuFactors lu, Function<LuSystem, Blocks> use) {
        LuSystem system = new LuSystem(a, lu);
        try {
            return use.apply(system);
        } finally {
            system.release();
        }
    }

    /** Frees the factors unless they are among the outputs. */
    private static List<Blocks> keeping(LuFactors lu, Function<LuFactors, List<Blocks>> use) {
        List<Blocks> outputs = List.of();
        try {
            outputs = use.apply(lu);
            return outputs;
        } finally {
            if (!outputs.contains(lu.packed())) {
                lu.packed().unpersist();
            }
        }
    }

    private static Blocks small(Blocks like, Tensor tensor) {
        return Blocks.distribute(like.spark(), tensor, Grid.whole(tensor.shape()));
    }
}
