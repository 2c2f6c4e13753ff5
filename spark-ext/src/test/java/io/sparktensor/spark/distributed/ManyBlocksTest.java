package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A grid of 100,000 tiny blocks, planned and scheduled as for a cluster of 200 cores. */
@Tag("long")
class ManyBlocksTest {
    private static final long ROWS = 400_000;

    private final SparkSession spark = TestSessions.with(
            "local[2]",
            Map.of(
                    "spark.default.parallelism",
                    "200",
                    Settings.SINGLE_TASK_BYTES,
                    "0",
                    Settings.DIRECT_READS,
                    "false"));

    private static DistributedTensor inTinyBlocks(DistributedTensor tensor) {
        DistributedTensor tiny = tensor.rechunk(4).mapBlocks((block, origin) -> block);
        assertThat(tiny.blockSizes(0)).hasSize(100_000);
        return tiny;
    }

    @Test
    void reducesScansAndRoutes() {
        DistributedTensor range = Tensors.arange(spark, ROWS);
        DistributedTensor x = inTinyBlocks(range);
        assertThat(x.mul(2).sum().collect().get().asLong()).isEqualTo(ROWS * (ROWS - 1));
        assertThat(x.cumsum(0).mul(2).equal(range.mul(range.add(1)))).isTrue();
        assertThat(x.shuffle(1).equal(Tensors.randperm(spark, ROWS, 1))).isTrue();
    }

    @Test
    void factorsByTsqr() {
        Qr qr = Linalg.qr(inTinyBlocks(Tensors.randn(spark, DType.FLOAT64, Shape.of(ROWS, 3), 1)));
        assertThat(qr.q().pow(2).sum().collect().get().asDouble()).isCloseTo(3, within(1e-13));
    }
}
