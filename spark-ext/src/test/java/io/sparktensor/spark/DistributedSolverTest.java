package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.SolverContract;
import io.sparktensor.linalg.TestMatrices;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** The contract of the local solvers, with every problem forced onto the distributed algorithms. */
class DistributedSolverTest extends SolverContract {
    @Override
    protected List<Tensor> call(int block, String operator, Object... arguments) {
        SparkSession spark = SolverSessions.forced(TestSessions.local());
        Object[] distributed = Stream.of(arguments)
                .map(argument ->
                        argument instanceof Tensor tensor ? Tensors.distribute(spark, tensor, block) : argument)
                .toArray();
        return ((DistributedTensor) distributed[0])
                .call(operator, distributed).stream()
                        .map(output -> ((DistributedTensor) output).collect())
                        .toList();
    }

    @Override
    protected Stream<Problem> problems() {
        return Stream.concat(
                everyType(new int[] {10, 4}).filter(problem -> problem.dtype() == DType.FLOAT64),
                Stream.of(
                        new Problem(TestMatrices.Type.NEARLY_SINGULAR, DType.FLOAT32, 10, 4),
                        new Problem(TestMatrices.Type.NEAR_UNDERFLOW, DType.FLOAT32, 4, 1),
                        new Problem(TestMatrices.Type.WELL_CONDITIONED, DType.FLOAT32, 0, 1)));
    }
}
