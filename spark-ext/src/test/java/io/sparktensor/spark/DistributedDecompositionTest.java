package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** One case for each distributed path; {@link DistributedDecompositionSweepTest} has all types and more blockings. */
class DistributedDecompositionTest extends DecompositionContract {
    @Override
    Stream<Case> cases() {
        return Stream.of(
                new Case(TestMatrices.Type.NEARLY_SINGULAR, DType.FLOAT64, 23, 5, 3, 5),
                new Case(TestMatrices.Type.NEAR_OVERFLOW, DType.FLOAT64, 10, 10, 7, 4),
                new Case(TestMatrices.Type.ILL_CONDITIONED, DType.FLOAT32, 5, 9, 2, 3));
    }

    @Override
    List<Tensor> call(Case on, String operator, Object... arguments) {
        SparkSession spark = SolverSessions.forced(TestSessions.local());
        Object[] distributed = Stream.of(arguments)
                .map(argument -> argument instanceof Tensor tensor
                        ? Tensors.distribute(spark, tensor, on.blockRows(), on.blockColumns())
                        : argument)
                .toArray();
        return ((DistributedTensor) distributed[0])
                .call(operator, distributed).stream()
                        .map(output -> ((DistributedTensor) output).collect())
                        .toList();
    }
}
