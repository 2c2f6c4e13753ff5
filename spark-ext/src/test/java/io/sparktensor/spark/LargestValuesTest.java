package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.geometric;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import scala.jdk.javaapi.CollectionConverters;

/** The iteration for a few of the largest values, on matrices that are neither tall nor small. */
class LargestValuesTest {
    private final SparkSession spark = SolverSessions.forced(TestSessions.local());

    @Test
    void singularValuesReachTheToleranceAndLeaveNothingCached() throws InterruptedException {
        double[] values = geometric(70, 1e12);
        values[1] = values[0];
        DistributedTensor a =
                Tensors.distribute(spark, TestMatrices.withSingularValues(DType.FLOAT64, 70, 90, values, 1), 50);
        SolverSessions.loseEverything(spark);
        Svd svd = Linalg.svd(a, 3);
        assertThat(svd.knowsAllValues()).isFalse();
        assertThat(svd.converged()).isTrue();
        assertThat(svd.s().collect().toDoubleArray()).containsExactly(Arrays.copyOf(values, 3), within(1e-13));
        assertThat(svd.residual()).isLessThan(1e-10);
        assertThat(cachedBlocks()).isNotEmpty();
        svd.unpersist();
        for (int tries = 0; tries < 200 && !cachedBlocks().isEmpty(); tries++) {
            Thread.sleep(50); // Spark removes blocks in the background
        }
        assertThat(cachedBlocks()).isEmpty();
    }

    /** The values of largest magnitude are negative, and two of the wanted ones are a rounding apart. */
    @Test
    @Tag("long")
    void eigenvaluesAreTheLargestByValue() {
        double[] values =
                IntStream.range(0, 80).mapToDouble(i -> i < 3 ? 2 : -i / 20.0).toArray();
        values[1] = 2 - 1e-15;
        values[2] = 1.5;
        SymmetricEigen eigen =
                Linalg.symeig(Tensors.distribute(spark, TestMatrices.withEigenvalues(DType.FLOAT64, values, 1), 50), 3);
        assertThat(eigen.converged()).isTrue();
        assertThat(eigen.values().collect().toDoubleArray()).containsExactly(new double[] {1.5, 2, 2}, within(1e-13));
        assertThat(eigen.residual()).isLessThan(4e-10);
        assertThat(eigen.orthogonalityLoss()).isLessThan(1e-14);
    }

    @Test
    void anIterationThatEndsEarlySaysSo() {
        Tensor a = TestMatrices.withEigenvalues(DType.FLOAT32, geometric(80, 2), 1);
        SymmetricEigen eigen =
                Linalg.symeig(Tensors.distribute(spark, a, 50), TopK.of(2).maxIterations(2));
        assertThat(eigen.converged()).isFalse();
        assertThat(eigen.residual()).isBetween(1e-6, 0.5);
    }

    @Test
    @Tag("long")
    void moreValuesThanTheRankGiveZerosAndOrthonormalVectors() {
        Tensor a = TestMatrices.withSingularValues(DType.FLOAT64, 100, 90, new double[] {3, 1}, 1);
        Pca pca = Linalg.pca(Tensors.distribute(spark, a.sub(a.mean(0)).add(5), 60), 4);
        assertThat(pca.svd().converged()).isTrue();
        assertThat(pca.explainedVarianceRatio().sum().get().asDouble()).isCloseTo(1, within(1e-13));
        assertThat(pca.svd().s().collect().narrow(0, 2, 2).toDoubleArray())
                .containsExactly(new double[2], within(1e-12));
        assertThat(pca.svd().orthogonalityLoss()).isLessThan(1e-14);
    }

    private static List<BlockId> cachedBlocks() {
        return CollectionConverters.asJava(SparkEnv.get().blockManager().getMatchingBlockIds(BlockId::isRDD));
    }
}
