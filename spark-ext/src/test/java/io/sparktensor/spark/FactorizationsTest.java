package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FactorizationsTest {
    private static final DType DOUBLE = DType.FLOAT64;

    private final SparkSession spark = TestSessions.local();

    private DistributedTensor inBlocks(Tensor tensor, long... sizes) {
        return Tensors.distribute(SolverSessions.forced(spark), tensor, sizes);
    }

    private static double condition(Tensor a) {
        return TestRatios.norm(a) * TestRatios.norm(a.to(DOUBLE).inv());
    }

    @Test
    void choleskyChecksItself() {
        Tensor a = TestMatrices.withEigenvalues(DOUBLE, TestMatrices.geometric(11, 1e6), 1);
        Cholesky cholesky = Linalg.cholesky(inBlocks(a, 6, 4));
        assertThat(cholesky.logDeterminant()).isCloseTo(-5.5 * Math.log(1e6), within(1e-8));
        assertThat(cholesky.conditionEstimate() / condition(a)).isBetween(1 / 3.0, 1 + 1e-8);
        assertThat(cholesky.isSingularToWorkingPrecision()).isFalse();
        assertThat(cholesky.residual()).isLessThan(2e-15);
        assertThat(cholesky.asymmetry()).isLessThan(2e-15);

        Tensor b = gaussian(DOUBLE, 11, 1, 2);
        DistributedTensor vector = inBlocks(b.reshape(11), 3);
        DistributedTensor x = cholesky.solve(vector);
        assertThat(x.shape()).isEqualTo(Shape.of(11));
        assertThat(TestRatios.solve(a, x.collect().reshape(11, 1), b)).isLessThan(THRESHOLD);
        assertThat(cholesky.residual(x, vector)).isLessThan(1e-15);
        assertThat(cholesky.residual(x.add(x.norm()), vector)).isGreaterThan(0.01);
    }

    @Test
    void aMatrixIsSymmetricOrOneTriangle() {
        for (Tensor a : List.of(Tensor.of(new long[] {4, 100, 1, 3}, 2, 2), Tensor.of(new double[][] {
            {1e9, 0, 0}, {0, 4, 1}, {0, 1.01, 3}
        }))) {
            assertThatThrownBy(() -> Linalg.cholesky(inBlocks(a, 2, 1)))
                    .hasMessageStartingWith("cholesky: A is not symmetric");
            assertThatThrownBy(() -> Linalg.symeig(inBlocks(a, 1, 2)))
                    .hasMessageStartingWith("symeig: A is not symmetric");
        }
        Tensor lower = Tensor.of(new double[][] {{2, 0}, {1, 2}});
        Tensor rounded = Tensor.of(new double[][] {{2, 1 + 1e-15}, {1, 2}});
        for (Tensor a : List.of(lower, lower.transpose(), rounded)) {
            SymmetricEigen eigen = Linalg.symeig(Tensors.distribute(TestSessions.local(), a, 1));
            assertThat(eigen.values().collect().toDoubleArray()).containsExactly(new double[] {1, 3}, within(1e-14));
            assertThat(eigen.residual()).isLessThan(1e-14);
            Cholesky cholesky = Linalg.cholesky(Tensors.distribute(TestSessions.local(), a));
            assertThat(cholesky.logDeterminant()).isCloseTo(Math.log(3), within(1e-14));
            assertThat(cholesky.conditionEstimate()).isCloseTo(3, within(1e-13));
        }
        assertThatThrownBy(() -> Linalg.cholesky(inBlocks(Tensor.of(new double[][] {{2, Double.NaN}, {1, 2}}), 1)))
                .hasMessageContaining("NaN at [0, 1]");
    }

    @Test
    void aJitterMakesASemidefiniteMatrixDefinite() {
        DistributedTensor ones = inBlocks(fromFunction(DOUBLE, 5, 5, (i, j) -> 1), 2);
        assertThatThrownBy(() -> Linalg.cholesky(ones)).hasMessageContaining("leading minor 2");
        Cholesky cholesky = Linalg.cholesky(ones, 1e-3);
        assertThat(cholesky.logDeterminant()).isCloseTo(Math.log(5.001) + 4 * Math.log(1e-3), within(1e-10));
        assertThat(cholesky.residual()).isLessThan(2e-15);
        assertThatThrownBy(() -> Linalg.cholesky(ones, -1))
                .hasMessage("cholesky: the jitter must be finite and not negative, but is -1.0");
    }

    @Test
    void neitherTheStoredLayoutNorTheTriangleChangesABit() {
        Tensor square = TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DOUBLE, 150, 1);
        DistributedTensor a = inBlocks(square.add(square.transpose()), 37).compute();
        Tensor l = a.cholesky().collect();
        assertThat(a.transpose().compute().cholesky().collect()).isEqualTo(l);
        assertThat(a.cholesky(true).collect()).isEqualTo(l.transpose());
        assertThat(a.transpose().matmul(a).collect())
                .isEqualTo(a.matmul(a.transpose()).collect());
    }

    @Test
    void luChecksItself() {
        Tensor a = gaussian(DOUBLE, 14, 14, 1);
        Lu lu = Linalg.lu(inBlocks(a, 5));
        Tensor permuted = a.indexSelect(0, lu.permutation().collect());
        assertThat(TestRatios.factorization(permuted, lu.l().collect(), lu.u().collect()))
                .isLessThan(THRESHOLD);
        assertThat(lu.pivots()).isEqualTo(a.luWithInfo().pivots());
        assertThat(lu.determinantSign()).isEqualTo(a.slogdet().sign().get().asDouble());
        assertThat(lu.logAbsDeterminant())
                .isCloseTo(a.slogdet().logAbsDet().get().asDouble(), within(1e-12));
        assertThat(lu.conditionEstimate() / condition(a)).isBetween(1 / 3.0, 1 + 1e-8);
        assertThat(lu.residual()).isLessThan(2e-15);
        assertThat(TestRatios.inverse(a, lu.inverse().collect())).isLessThan(THRESHOLD);
    }

    @ParameterizedTest
    @EnumSource(names = {"NEARLY_SINGULAR", "NEAR_UNDERFLOW", "NEAR_OVERFLOW"})
    void theConditionEstimateSurvivesExtremeScales(TestMatrices.Type type) {
        Tensor a = TestMatrices.general(type, DType.FLOAT32, 30, 30, 1);
        assertThat(Linalg.lu(Tensors.distribute(spark, a)).conditionEstimate() / condition(a))
                .isBetween(1 / 3.0, 1.5);
    }

    @Test
    void aMatrixThatIsSingularToWorkingPrecisionSaysSo() {
        Lu hilbert = Linalg.lu(Tensors.distribute(spark, fromFunction(DOUBLE, 14, 14, (i, j) -> 1.0 / (i + j + 1))));
        assertThat(hilbert.firstZeroPivot()).isZero();
        assertThat(hilbert.isSingularToWorkingPrecision()).isTrue();
        assertThatThrownBy(hilbert::inverse)
                .hasMessageContainingAll("inv: the matrix is singular to float64 precision (condition", "lstsq");
        Cholesky rankOne = Linalg.cholesky(Tensors.distribute(spark, Tensor.of(new double[][] {{.1, .3}, {.3, .9}})));
        assertThat(rankOne.isSingularToWorkingPrecision()).isTrue();
        assertThatThrownBy(() -> rankOne.solve(Tensors.ones(spark, DOUBLE, 2))).hasMessageContaining("condition");
        assertThat(rankOne.solve(Tensors.ones(spark, DOUBLE, 2), false)
                        .norm()
                        .collect()
                        .get()
                        .asDouble())
                .isGreaterThan(1e14);
        assertThat(hilbert.inverse(false).norm().collect().get().asDouble()).isGreaterThan(1e14);

        Lu ones = Linalg.lu(Tensors.ones(spark, DOUBLE, 3, 3));
        assertThat(ones.firstZeroPivot()).isEqualTo(2);
        assertThat(ones.conditionEstimate()).isInfinite();
        assertThatThrownBy(() -> ones.solve(Tensors.ones(spark, DOUBLE, 3)))
                .hasMessageStartingWith("solve: the matrix is singular: pivot 2 of its LU factorization is 0");
    }

    @Test
    void sqlGivesNullForASingularMatrixIfAsked() {
        String matrix = "array(array(.1D, .2D, .3D), array(.4D, .5D, .6D), array(.7D, .8D, .9D))";
        assertThat(spark.sql("SELECT try_tensor_inv(" + matrix + ")").first().isNullAt(0))
                .isTrue();
        assertThatThrownBy(() -> spark.sql("SELECT tensor_inv(" + matrix + ")").first())
                .hasMessageContaining("condition");
        assertThat(spark.sql(
                                "SELECT tensor_inv(array(array(.1D, .3D), array(.3D, .9D)), check_condition => false)[0][0]")
                        .first()
                        .getDouble(0))
                .matches(raw -> Math.abs(raw) > 1e14);
    }

    @Test
    void badArgumentsAreRefusedByName() {
        DistributedTensor eye = Tensors.eye(spark, DOUBLE, 3);
        assertThatThrownBy(() -> Linalg.cholesky(Tensors.ones(spark, DOUBLE, 3, 2)))
                .hasMessage("cholesky: A must be square, not shape [3, 2]");
        assertThatThrownBy(() -> Linalg.lu(Tensors.ones(spark, DOUBLE, 3)))
                .hasMessage("lu: A must be one matrix, not of shape [3]");
        assertThatThrownBy(() -> Linalg.solve(eye, Tensors.ones(spark, DOUBLE, 4)))
                .hasMessageContainingAll("solve: B of shape [4]", "A of shape [3, 3]");
        DistributedTensor gap = Tensors.distribute(spark, Tensor.of(new double[] {1, Double.NaN, 3}));
        assertThatThrownBy(() -> Linalg.solve(eye, gap)).hasMessage("solve: B has NaN at [1, 0], but must be finite");
    }

    @Test
    void aGpuThatIsAskedForIsNeverReplacedByTheCpu() {
        DistributedTensor a = inBlocks(fromFunction(DOUBLE, 4, 4, (i, j) -> i == j ? 1 : 0), 2);
        spark.conf().set(Settings.BACKEND, "gpu");
        List<Runnable> calls = List.of(
                () -> Linalg.cholesky(a), () -> Linalg.lu(a), () -> a.matmul(a).collect());
        calls.forEach(call -> assertThatThrownBy(call::run).hasMessageContaining("the gpu back end cannot run"));
    }

    @Test
    void anEmptyMatrixHasEmptyFactors() {
        DistributedTensor empty = Tensors.zeros(spark, DOUBLE, 0, 0);
        assertThat(Linalg.cholesky(empty).logDeterminant()).isZero();
        assertThat(Linalg.solve(empty, Tensors.zeros(spark, DOUBLE, 0, 2))
                        .collect()
                        .shape())
                .isEqualTo(Shape.of(0, 2));
        assertThat(Linalg.lu(Tensors.zeros(spark, DOUBLE, 3, 0)).l().collect().shape())
                .isEqualTo(Shape.of(3, 0));
    }

    @Test
    void aFewRightHandSidesInOneTaskGiveTheBitsOfTheSteps() {
        Tensor a = gaussian(DOUBLE, 60, 60, 1);
        Tensor b = gaussian(DOUBLE, 60, 2, 2);
        Tensor inSteps = inBlocks(b, 16).solve(inBlocks(a, 16)).solution().collect();
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "2k");
        DistributedTensor inOneTask = Linalg.solve(Tensors.distribute(spark, a, 16), Tensors.distribute(spark, b, 16));
        assertThat(inOneTask.collect()).isEqualTo(inSteps);
    }

    @Test
    void freedFactorsAreComputedAgainWithTheSameBits() {
        DistributedTensor a =
                inBlocks(TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DOUBLE, 36, 1), 2);
        Cholesky cholesky = Linalg.cholesky(a);
        Lu lu = Linalg.lu(a);
        List<Tensor> first = List.of(cholesky.l().collect(), lu.packed().collect());
        cholesky.unpersist();
        lu.unpersist();
        SolverSessions.loseEverything(spark);
        Set<BlockId> before = SolverSessions.cachedBlocks();
        assertThat(List.of(cholesky.l().collect(), lu.packed().collect())).isEqualTo(first);
        cholesky.unpersist();
        lu.unpersist();
        assertThat(SolverSessions.cachedBlocks()).as("what the recovery cached").isSubsetOf(before);
    }
}
