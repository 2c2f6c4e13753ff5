package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorOperators;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** A chain with reductions inside its blocks is one pass, and has the bits of the local form. */
class RowWiseChainsTest {
    private static final int[] LAST = {-1};

    /** Blocks of 300 rows have several slabs, of which the last is short. */
    private static final Tensor VALUES = Tensor.of(
                    new Random(3).doubles(500 * 250, -4, 4).toArray(), 500, 250)
            .to(DType.FLOAT32);

    private final SparkSession spark = TestSessions.local();

    private static <T extends TensorOperators<T>> T layerNorm(T x) {
        T centred = x.sub(x.mean(LAST, true));
        return centred.div(centred.pow(2).mean(LAST, true).add(1e-5).sqrt()).mul(VALUES.narrow(0, 0, 1));
    }

    private static <T extends TensorOperators<T>> List<T> onePassEach(T x) {
        return List.of(
                x.softmax(1), x.logSoftmax(1), layerNorm(x), x.div(x.abs().sum(LAST, true)), x.eq(x.amax(LAST, true)));
    }

    private static <T extends TensorOperators<T>> List<T> others(T x) {
        T deep = x;
        for (int layer = 0; layer < 9; layer++) {
            deep = deep.add(layerNorm(deep).softmax(1));
        }
        return List.of(
                deep,
                x.softmax(1).sum(1),
                x.softmax(1).amax(0),
                x.argmax(1),
                x.reshape(500, 10, 25).softmax(1),
                x.transpose().sub(x.transpose().amax(new int[] {0}, true)));
    }

    @Test
    void isOnePassWithTheSameBits() {
        List<DistributedTensor> results = onePassEach(Tensors.distribute(spark, VALUES, 300, 250));
        assertThat(results)
                .allSatisfy(result -> assertThat(result.explain().lines()).hasSize(3));
        assertThat(results.get(0).explain())
                .contains("fused(maximum along [1], cast, subtract, exp, sum along [1], cast, divide)");
        assertThat(results.stream().map(DistributedTensor::collect)).containsExactlyElementsOf(onePassEach(VALUES));
    }

    @Test
    void soAreLongChainsAndThoseThatEndInAReduction() {
        assertThat(others(Tensors.distribute(spark, VALUES, 300, 250)).stream().map(DistributedTensor::collect))
                .containsExactlyElementsOf(others(VALUES));
    }

    @Test
    void aReductionOfOtherElementsOrOfCutRowsKeepsItsOwnPass() {
        DistributedTensor x = Tensors.distribute(spark, VALUES, 300, 250);
        DistributedTensor other = x.mapBlocks((block, origin) -> block.neg());
        assertThat(x.sub(other.amax(LAST, true)).explain()).contains("elements of fused(cast, subtract)");
        DistributedTensor cut = x.rechunk(300, 100);
        assertThat(cut.sub(cut.amax(LAST, true)).collect()).isEqualTo(VALUES.sub(VALUES.amax(LAST, true)));
    }
}
