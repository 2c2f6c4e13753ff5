package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorOperators;
import io.sparktensor.cpu.CpuInfo;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One call of each class on executors in other JVMs, so that every closure, parcel and block is really serialized. */
class OnExecutorsTest {
    private static <T extends TensorOperators<T>> List<T> calls(T x, T index, Tensor large) {
        return List.of(
                x.where(x.gt(2), x.mul(x)).sum(0),
                x.add(large).amax(0),
                x.indexSelect(0, index),
                x.indexAdd(0, index, x, 2),
                x.maskedSelect(x.lt(3)),
                x.cumsum(0).transpose().reshape(9, 4),
                x.flatten().sort(0, true).indices(),
                x.multinomial(3, true, 1),
                x.reshape(4, 3, 3).matmul(x.narrow(0, 1, 3).narrow(1, 0, 3)));
    }

    private static void agreesWithLocalTensors(SparkSession spark) {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        Samples samples = new Samples(spark, 1);
        Tensor x = samples.integers(Shape.of(9, 4), 1, 7).to(DType.FLOAT32);
        Tensor index = samples.integers(Shape.of(9), 0, 9);
        Tensor large = samples.integers(Shape.of(200, 9, 4), 0, 1000);
        DistributedTensor cached = Tensors.distribute(spark, x, 4, 3).persist(StorageLevel.DISK_ONLY());
        DistributedTensor wrong = Tensors.distribute(spark, index.add(8), 2);
        JobLog log = JobLog.of(spark, () -> {
            assertThat(calls(cached, Tensors.distribute(spark, index, 2), large).stream()
                            .map(DistributedTensor::collect))
                    .containsExactlyElementsOf(calls(x, index, large));
            assertThatThrownBy(cached.indexSelect(0, wrong)::collect)
                    .isInstanceOf(TensorException.class)
                    .hasMessageContaining("out of range");
        });
        assertThat(log.failedTasks()).isZero();
    }

    @Test
    void underKryo() {
        agreesWithLocalTensors(TestSessions.clusterKryo());
    }

    @Test
    void tasksRunTheVectorKernelsAndGiveTheDriversBits() {
        Tensor values = Tensor.of(new Random(1).doubles(40 * 70, -3, 3).toArray(), 40, 70)
                .to(DType.FLOAT32);
        DistributedTensor x = Tensors.distribute(TestSessions.clusterKryo(), values, 20, 70);
        DistributedTensor bits = x.mapBlocks((block, origin) -> block.mul(0).add(CpuInfo.vectorBits()));
        assertThat(bits.amin().collect().get().asDouble()).isGreaterThanOrEqualTo(128);
        assertThat(x.tanh().logSoftmax(1).collect()).isEqualTo(values.tanh().logSoftmax(1));
    }

    @Test
    @Tag("long")
    void underJavaSerialization() {
        agreesWithLocalTensors(TestSessions.cluster());
    }

    @Test
    @Tag("long")
    void collectsBlocksPastKryosBuffer() {
        Tensor ones = Tensors.ones(TestSessions.clusterKryo(), DType.FLOAT64, 10_000_000)
                .rechunk(10_000_000)
                .collect();
        assertThat(ones.sum().get().asDouble()).isEqualTo(10_000_000);
    }
}
