package io.sparktensor.spark.linalg;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The formulas of the cost model in docs/deployment.md. */
class TsqrCostTest {
    private static final int COLUMNS = 60;

    @ParameterizedTest
    @CsvSource({"20, 20", "300, 302"})
    void jobsAndShuffledBytesFollowTheCostModel(int leaves, int edges) {
        SparkSession spark = TestSessions.with("local[2]", Map.of("spark.shuffle.compress", "false"));
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        DistributedTensor a = Tensors.randn(spark, DType.FLOAT64, Shape.of(100L * leaves, COLUMNS), 1)
                .rechunk(100, COLUMNS)
                .compute();
        AtomicReference<Qr> qr = new AtomicReference<>();
        JobLog up = JobLog.of(spark, () -> qr.set(Linalg.qr(a)));
        JobLog down = JobLog.of(spark, () -> qr.get().q().compute().unpersist());
        a.unpersist();

        double factors = (double) edges * COLUMNS * COLUMNS * Double.BYTES;
        assertThat(up.descriptions()).hasSize(1);
        assertThat(up.shuffledBytes() / factors).isBetween(1.0, 1.03);
        assertThat(down.descriptions()).hasSize(1);
        assertThat(down.shuffledBytes() / factors).isBetween(2.0, 2.06);
    }
}
