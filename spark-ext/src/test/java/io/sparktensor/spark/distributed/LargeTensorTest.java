package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Each class of operator on 4 GiB, with executors of 1 GiB, and on more than 2^31 elements. Run it in a driver of
 * 512 MiB, with {@code -Dtests.heap=512m}. It needs about 30 GiB of disk.
 */
@Tag("long")
class LargeTensorTest {
    private static final long COLUMNS = 256;
    private static final long ROWS = 1 << 21;
    private static final long COUNT = ROWS * COLUMNS;

    /** All tasks together send the driver less than this: their metrics, and a number for each block. */
    private static final long DRIVER_BYTES = 32 << 20;

    private final SparkSession spark =
            TestSessions.with("local-cluster[2,1,1024]", Map.of("spark.executor.memory", "1g"));

    /** The numbers below COUNT as float64, in blocks that cannot be generated again elsewhere, and so must move. */
    private final DistributedTensor x =
            opaque(Tensors.arange(spark, COUNT).to(DType.FLOAT64)).reshape(ROWS, COLUMNS);

    private static DistributedTensor opaque(DistributedTensor tensor) {
        return tensor.mapBlocks((block, origin) -> block);
    }

    private static double value(DistributedTensor scalar) {
        return scalar.collect().get().asDouble();
    }

    private DistributedTensor range(long count) {
        return Tensors.arange(spark, count);
    }

    private void check(Runnable assertions) {
        JobLog log = JobLog.of(spark, assertions);
        assertThat(log.failedTasks()).isZero();
        assertThat(log.resultBytes()).isLessThan(DRIVER_BYTES);
        // Spark removes shuffle files once the driver has collected their RDDs.
        System.gc();
    }

    @Test
    void blockwiseAcrossGrids() {
        check(() -> assertThat(x.equal(x.rechunk(1 << 15, 64))).isTrue());
    }

    @Test
    void reductions() {
        check(() -> {
            assertThat(value(x.mean(0).amin())).isEqualTo((ROWS - 1) * COLUMNS / 2.0);
            assertThat(value(x.argmax())).isEqualTo(COUNT - 1.0);
            assertThat(x.flatten().topk(2, 0, true).indices().collect().toLongArray())
                    .containsExactly(COUNT - 1, COUNT - 2);
            assertThat(x.histc(2, 0, COUNT).collect().toDoubleArray()).containsExactly(COUNT / 2.0, COUNT / 2.0);
        });
    }

    @Test
    void shuffledRows() {
        DistributedTensor expected =
                Tensors.randperm(spark, ROWS, 1).mul(COLUMNS).unsqueeze(1).add(range(COLUMNS));
        check(() -> assertThat(x.shuffle(1).equal(expected)).isTrue());
    }

    @Test
    void everyIndexAtOneBlock() {
        DistributedTensor index = range(COUNT).remainder(1000);
        check(() -> assertThat(x.take(index).equal(index)).isTrue());
    }

    @Test
    void everyValueIntoOneBlock() {
        DistributedTensor ones = opaque(Tensors.ones(spark, DType.FLOAT64, COUNT));
        DistributedTensor expected = range(COUNT).lt(1024).mul(COUNT / 1024).add(1);
        check(() -> assertThat(
                        ones.scatterAdd(0, range(COUNT).remainder(1024), ones).equal(expected))
                .isTrue());
    }

    @Test
    void compaction() {
        check(() -> assertThat(
                        x.maskedSelect(x.fmod(2).eq(0)).equal(range(COUNT / 2).mul(2)))
                .isTrue());
    }

    @Test
    void scan() {
        DistributedTensor ones = opaque(Tensors.ones(spark, DType.INT64, COUNT));
        check(() -> assertThat(ones.cumsum(0).equal(range(COUNT).add(1))).isTrue());
    }

    @Test
    void sort() {
        DistributedTensor permuted = Tensors.randperm(spark, COUNT, 1).to(DType.FLOAT64);
        check(() ->
                assertThat(permuted.sort(0, false).values().equal(range(COUNT))).isTrue());
    }

    @Test
    void layout() {
        DistributedTensor positions = range(COUNT);
        DistributedTensor expected =
                positions.remainder(ROWS).mul(COLUMNS).add(positions.div(Scalar.of(ROWS), "floor"));
        check(() -> assertThat(x.transpose().flatten().equal(expected)).isTrue());
    }

    @Test
    void sampling() {
        check(() -> assertThat(value(x.flatten()
                                .multinomial(1_000_000, true, 1)
                                .to(DType.FLOAT64)
                                .mean())
                        / COUNT)
                .isCloseTo(2.0 / 3, within(0.002)));
    }

    @Test
    void batchesAndTallProducts() {
        DistributedTensor ones = opaque(Tensors.ones(spark, DType.FLOAT64, COUNT / 8, 8));
        DistributedTensor batch = ones.reshape(-1, 64, 64);
        check(() -> {
            assertThat(ones.transpose().matmul(ones).collect().toDoubleArray()).containsOnly(COUNT / 8.0);
            assertThat(batch.matmul(batch).ne(64).any().collect().get().asBoolean())
                    .isFalse();
        });
    }

    @Test
    void pastTwoToThe31() {
        long count = (1L << 31) + 1000;
        long marked = count - 7;
        DistributedTensor flags = opaque(range(count).eq(marked).to(DType.UINT8));
        check(() -> {
            assertThat(flags.add(1).sum().collect().get().asLong()).isEqualTo(count + 1);
            assertThat(flags.nonzero().collect().toLongArray()).containsExactly(marked);
            assertThat(flags.take(Tensor.of(new long[] {marked - (1L << 31), marked, -7, -1}))
                            .collect()
                            .toLongArray())
                    .containsExactly(0, 1, 1, 0);
            assertThat(flags.reshape(-1, 8).find(1).orElseThrow().collect().toLongArray())
                    .containsExactly(marked / 8, marked % 8);
        });
    }
}
