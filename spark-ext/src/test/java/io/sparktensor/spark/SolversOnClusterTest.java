package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.SolverMethods;
import io.sparktensor.core.Tensor;
import io.sparktensor.lapack.TestMatrices;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two executor JVMs, so that panels and factors are really serialized, fetched and lost. */
class SolversOnClusterTest {
    private static final Tensor DEFINITE =
            TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DType.FLOAT64, 70, 1);
    private static final Tensor GENERAL = TestMatrices.gaussian(DType.FLOAT32, 70, 70, 2);

    @Test
    @Tag("long")
    void javaSerializationGivesTheBitsOfLocalMode() {
        List<Tensor> local = results(TestSessions.local(), 24);
        assertThat(results(TestSessions.cluster(), 24)).isEqualTo(local);
    }

    @Test
    void kryoGivesTheBitsOfLocalMode() {
        List<Tensor> local = results(TestSessions.local(), 24);
        assertThat(results(TestSessions.clusterKryo(), 24)).isEqualTo(local);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cholesky: panel 17 ", "lu: panel 16 "})
    @Tag("long")
    void losingAnExecutorChangesNoBit(String job) {
        List<Tensor> local = results(TestSessions.local(), 4);
        SparkSession spark = TestSessions.with("local-cluster[2,1,2048]", Map.of("spark.app.name", job));
        AtomicBoolean killed = new AtomicBoolean();
        spark.sparkContext().addSparkListener(new SparkListener() {
            @Override
            public void onJobStart(SparkListenerJobStart start) {
                if (start.properties().getProperty("spark.job.description", "").contains(job)
                        && !killed.getAndSet(true)) {
                    spark.sparkContext().killAndReplaceExecutor("0");
                }
            }
        });
        assertThat(results(spark, 4)).isEqualTo(local);
        assertThat(killed).isTrue();
    }

    private static List<Tensor> results(SparkSession session, int block) {
        SparkSession spark = SolverSessions.forced(session);
        DistributedTensor definite = Tensors.distribute(spark, DEFINITE, block).compute();
        DistributedTensor general = Tensors.distribute(spark, GENERAL, block).compute();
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
