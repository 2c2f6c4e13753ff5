package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.program.Source;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Settings;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Inputs on which other distributed libraries have given wrong answers. */
class NumericalCareTest {
    private final SparkSession spark = TestSessions.local();

    private DistributedTensor inBlocksOf(long size, double... values) {
        return Tensors.distribute(spark, Tensor.of(values), size);
    }

    private static double value(DistributedTensor scalar) {
        return scalar.collect().get().asDouble();
    }

    @Test
    void varianceDoesNotCancel() {
        assertThat(value(inBlocksOf(1, 1e9 + 1, 1e9 + 2, 1e9 + 3).var())).isEqualTo(1);
    }

    @Test
    void anEmptiedBlockAddsNoZero() {
        DistributedTensor x = inBlocksOf(2, 1, 2, -7, -5);
        assertThat(value(x.maskedSelect(x.lt(0)).amax())).isEqualTo(-5);
    }

    @Test
    void normsNeitherOverflowNorSkipNaN() {
        assertThat(value(inBlocksOf(1, 6e180, 8e180).norm())).isCloseTo(1e181, withinPercentage(1e-13));
        assertThat(value(inBlocksOf(1, 2, Double.NaN).norm(Double.POSITIVE_INFINITY)))
                .isNaN();
    }

    @Test
    void remainderRowsCountOnce() {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        DistributedTensor product = Tensors.ones(spark, DType.INT32, 6, 5)
                .rechunk(4, 2)
                .matmul(Tensors.ones(spark, DType.INT32, 5, 6).rechunk(3, 5));
        assertThat(product.collect().toLongArray()).hasSize(36).containsOnly(5);
    }

    @Test
    void countersPassTwoToThe24() {
        DistributedTensor zeros = Tensors.zeros(spark, DType.FLOAT32, 20_000_000);
        assertThat(zeros.histc(1, -1, 1).collect().toDoubleArray()).containsExactly(20_000_000);
    }

    @Test
    void samplingKeepsToTheWeights() {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        assertThat(inBlocksOf(1, 0, 1, 0).multinomial(50, true, 1).collect().toLongArray())
                .containsOnly(1);
        assertThatThrownBy(() -> inBlocksOf(2, 0, 5, 0, 2).multinomial(3, false, 1))
                .hasMessageContaining("2 positive weights");
    }

    @Test
    @Tag("long")
    void samplingReachesPastTwoToThe24Categories() {
        int half = 1 << 23;
        DistributedTensor weights =
                Tensors.arange(spark, 2L * half + 1).lt(half).mul(3).add(1).to(DType.FLOAT32);
        DistributedTensor late = weights.multinomial(100_000, true, 1).ge(half).to(DType.FLOAT64);
        assertThat(value(late.mean())).isCloseTo(0.2, within(0.006));
    }

    @Test
    void sumsHaveTheSameBitsInAnyPartitions() {
        Tensor values = Tensors.randn(spark, DType.FLOAT64, Shape.of(111), 1)
                .mul(30)
                .exp()
                .collect();
        Grid grid = Blocking.requested(values.shape(), 3);
        ClusterEngine engine = new ClusterEngine(spark, null);
        Set<Tensor> sums = Stream.of(
                        Placement.ranges(37, 1), Placement.ranges(37, 5), Placement.of(37, 4, block -> block * 7 % 4))
                .map(placement ->
                        Node.of(Blocks.read(spark, "values", new Source.Local(values.sin()), grid, placement)))
                .map(node -> engine.fetch(engine.reduce(Reduction.SUM, node, 0)))
                .collect(Collectors.toSet());
        assertThat(sums).hasSize(1);
    }
}
