package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.core.DType;
import io.sparktensor.core.Metric;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Executor JVMs of their own, so that factors are really serialized, and a heap that the input does not fit. */
@Tag("long")
class DecompositionsOnClusterTest {
    private static final Tensor TALL =
            TestMatrices.general(TestMatrices.Type.NEARLY_SINGULAR, DType.FLOAT64, 900, 12, 1);
    private static final Tensor SQUARE = TestMatrices.gaussian(DType.FLOAT32, 20, 20, 2);
    private static final Tensor CORRELATED =
            TestMatrices.correlated(DType.FLOAT64, 5200, TestMatrices.geometric(320, 1e3), 3);

    @Test
    void bothSerializersGiveTheBitsOfLocalMode() {
        List<Tensor> local = results(TestSessions.local());
        assertThat(results(TestSessions.cluster())).isEqualTo(local);
        assertThat(results(TestSessions.clusterKryo())).isEqualTo(local);
    }

    /** 4.1 GiB on two executors of 512 MiB. The input and Q are persisted, and so go to disk. */
    @Test
    void anInputOfFourTimesTheHeapIsFactored() {
        SparkSession spark = TestSessions.with("local-cluster[2,1,512]", Map.of("spark.executor.memory", "512m"));
        long rows = 5_500_000;
        DistributedTensor a =
                Tensors.rand(spark, DType.FLOAT64, Shape.of(rows, 100), 1).compute();
        assertThat(Stream.of(spark.sparkContext().getRDDStorageInfo())
                        .mapToLong(info -> info.diskSize())
                        .sum())
                .isGreaterThan(3L << 30);

        Qr qr = Linalg.qr(a);
        assertThat(qr.q().compute().pow(2).sum().collect().get().asDouble()).isCloseTo(100, within(1e-10));
        assertThat(qr.residual()).isLessThan(1e-14);
        qr.q().unpersist();

        Tensor x = TestMatrices.gaussian(DType.FLOAT64, 100, 1, 2);
        assertThat(Linalg.lstsq(a, a.matmul(x)).solution().collect().toDoubleArray())
                .containsExactly(x.toDoubleArray(), within(1e-12));

        Svd svd = Linalg.svd(a);
        assertThat(svd.s().collect().get(0).asDouble())
                .isCloseTo(Math.sqrt(rows * (25 + 1 / 12.0)), withinPercentage(0.1));
        Tensor v = svd.v().collect();
        DistributedTensor error = a.matmul(v.matmul(x))
                .sub(svd.u().matmul(svd.s().collect().unsqueeze(1).mul(x)));
        assertThat(error.norm().collect().get().asDouble()).isLessThan(1e-14 * Math.sqrt(rows * 100.0) * 10);
        a.unpersist();
    }

    private static List<Tensor> results(SparkSession session) {
        SparkSession spark = SolverSessions.forced(session);
        DistributedTensor tall = Tensors.distribute(spark, TALL, 70, 12).compute();
        DistributedTensor square = Tensors.distribute(spark, SQUARE, 12).compute();
        Qr qr = Linalg.qr(tall);
        Pca pca = Linalg.pca(tall, 3);
        Neighbors neighbors = Linalg.knn(tall.narrow(0, 0, 5), tall, 4, Metric.COSINE);
        DistributedTensor wide =
                Tensors.distribute(spark, CORRELATED, 1300, 320).compute();
        return Stream.of(
                        Linalg.qr(wide).q(),
                        Linalg.qr(wide.narrow(1, 0, 60)).q(),
                        Linalg.pca(wide.to(DType.FLOAT32), 5).scores(),
                        qr.q(),
                        qr.r(),
                        Linalg.svd(tall).u(),
                        pca.scores(),
                        Linalg.lstsq(tall, tall.sum(1)).solution(),
                        Linalg.qr(square).q(),
                        Linalg.symeig(square.triu(0)).vectors(),
                        square.cdist(square),
                        neighbors.indices(),
                        neighbors.distances())
                .map(DistributedTensor::collect)
                .toList();
    }
}
