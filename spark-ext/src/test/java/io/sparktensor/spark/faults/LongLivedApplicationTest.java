package io.sparktensor.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.Cholesky;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Lu;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.Svd;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Many factorizations in one application, one after another and side by side. */
class LongLivedApplicationTest {
    private static final int SIDE = 256;
    private static final long MIB = 1 << 20;

    private static DistributedTensor input(SparkSession spark, long seed) {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        return Tensors.randn(spark, DType.FLOAT64, Shape.of(SIDE, SIDE), seed)
                .add(Tensors.eye(spark, DType.FLOAT64, SIDE), SIDE)
                .rechunk(SIDE / 2);
    }

    /** Runs one of four factorizations, and frees it. */
    private static Tensor factor(DistributedTensor a, int kind) {
        return switch (kind % 4) {
            case 0 -> {
                Cholesky cholesky = Linalg.cholesky(a.tril(0));
                yield collect(cholesky.l(), cholesky::unpersist);
            }
            case 1 -> {
                Lu lu = Linalg.lu(a);
                yield collect(lu.packed(), lu::unpersist);
            }
            case 2 -> {
                Qr qr = Linalg.qr(a.reshape(-1, 32));
                yield collect(qr.q(), qr::unpersist);
            }
            default -> {
                Svd svd = Linalg.svd(a.reshape(-1, 32));
                yield collect(svd.u(), svd::unpersist);
            }
        };
    }

    private static Tensor collect(DistributedTensor result, Runnable free) {
        Tensor local = result.collect();
        free.run();
        return local;
    }

    @Test
    void twoThreadsShareASessionAndAnInput() {
        DistributedTensor a = input(TestSessions.local(), 1).mapBlocks((block, origin) -> block);
        List<Tensor> alone =
                IntStream.range(0, 4).mapToObj(kind -> factor(a, kind)).toList();
        List<CompletableFuture<Void>> threads = IntStream.range(0, 2)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(thread, thread + 8)
                                .forEach(kind -> assertThat(factor(a, kind)).isEqualTo(alone.get(kind % 4))),
                        work -> new Thread(work).start()))
                .toList();
        threads.forEach(CompletableFuture::join);
    }

    /** Each input has 512 KiB, so keeping as much as one tile of every factorization would show. */
    @Tag("long")
    @Test
    void fiveHundredFactorizationsLeaveMemoryFlat(@TempDir Path folder) {
        SparkSession spark = TestSessions.with(
                "local-cluster[1,2,1024]",
                Map.of(
                        // The resident size then changes with native memory alone.
                        "spark.executor.defaultJavaOptions", "-Xms1g -XX:+AlwaysPreTouch",
                        // Spark's own history would fill up during the run.
                        "spark.ui.retainedJobs", "20",
                        "spark.ui.retainedStages", "20"));
        Footprint warm = after(spark, 100, folder);
        Footprint late = after(spark, 500, folder);
        System.out.println("after 100 factorizations " + warm + ", and after 500 more " + late);
        assertThat(late.driverHeapMib() - warm.driverHeapMib()).isLessThan(8);
        assertThat(late.executorHeapMib() - warm.executorHeapMib()).isLessThan(8);
        assertThat(late.executorNativeMib() - warm.executorNativeMib()).isLessThan(48);
    }

    private static Footprint after(SparkSession spark, int factorizations, Path folder) {
        for (int run = 0; run < factorizations; run++) {
            assertThat(factor(input(spark, run), run).shape().count()).isEqualTo(SIDE * SIDE);
        }
        assertThat(Leftovers.of(spark, folder)).isEmpty();
        long[] executor = JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(List.of(0), 1)
                .map(task -> new long[] {liveHeap(), nativeMemory()})
                .first();
        return new Footprint(liveHeap() / MIB, executor[0] / MIB, executor[1] / MIB);
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Returns the resident memory that is neither heap nor classes and compiled code. */
    private static long nativeMemory() {
        MemoryMXBean jvm = ManagementFactory.getMemoryMXBean();
        return Pointer.physicalBytes()
                - jvm.getHeapMemoryUsage().getCommitted()
                - jvm.getNonHeapMemoryUsage().getCommitted();
    }

    private record Footprint(long driverHeapMib, long executorHeapMib, long executorNativeMib) {}
}
