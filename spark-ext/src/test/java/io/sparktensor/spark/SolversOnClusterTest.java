package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.SolverMethods;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two executor JVMs, so that panels and factors are really serialized and fetched. */
@Tag("long")
class SolversOnClusterTest {
    private static final Tensor DEFINITE =
            TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DType.FLOAT64, 70, 1);
    private static final Tensor GENERAL = TestMatrices.gaussian(DType.FLOAT32, 70, 70, 2);
    private static final int BLOCK = 24;

    @Test
    void javaSerializationGivesTheBitsOfLocalMode() {
        List<Tensor> local = results(TestSessions.local());
        assertThat(results(TestSessions.cluster())).isEqualTo(local);
    }

    @Test
    void kryoGivesTheBitsOfLocalMode() {
        List<Tensor> local = results(TestSessions.local());
        assertThat(results(TestSessions.clusterKryo())).isEqualTo(local);
    }

    private static List<Tensor> results(SparkSession session) {
        SparkSession spark = SolverSessions.forced(session);
        DistributedTensor definite = Tensors.distribute(spark, DEFINITE, BLOCK).compute();
        DistributedTensor general = Tensors.distribute(spark, GENERAL, BLOCK).compute();
        DistributedTensor l = definite.cholesky();
        SolverMethods.PackedLu<DistributedTensor> lu = general.luWithInfo();
        List<DistributedTensor> results = List.of(
                l,
                definite.narrow(1, 0, 30).choleskySolve(l),
                lu.lu(),
                general.narrow(1, 0, 30).luSolve(lu.lu(), lu.pivots()),
                general.matmul(general));
        return results.stream().map(DistributedTensor::collect).toList();
    }
}
