package io.sparktensor.spark.linalg;

import io.sparktensor.linalg.DecompositionKernel;
import io.sparktensor.linalg.SolverKernel;
import io.sparktensor.neighbors.DistanceKernel;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.distributed.MatrixAlgorithms;
import java.util.List;
import java.util.Optional;

/** Hands a matrix that is too large for one task to its distributed algorithm. */
public final class Algorithms implements MatrixAlgorithms {
    @Override
    public Blocks matmul(Blocks left, Blocks right) {
        return BlockedProduct.multiply(left, right);
    }

    @Override
    public Optional<List<Blocks>> apply(MatrixKernel kernel, List<Blocks> operands) {
        if (kernel instanceof SolverKernel solver) {
            return DistributedSolvers.apply(solver, operands);
        }
        if (kernel instanceof DecompositionKernel decomposition) {
            return DecompositionAlgorithms.apply(this, decomposition, operands);
        }
        if (kernel instanceof DistanceKernel distances) {
            return Optional.of(List.of(BlockedDistances.of(operands.get(0), operands.get(1), distances)));
        }
        return Optional.empty();
    }
}
