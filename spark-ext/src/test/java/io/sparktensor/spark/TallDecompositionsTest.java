package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestMatrices.geometric;
import static io.sparktensor.linalg.TestMatrices.withSingularValues;
import static io.sparktensor.linalg.TestRatios.multiply;
import static io.sparktensor.linalg.TestRatios.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TSQR and what rests on it, through {@link Linalg}, with the faults that other systems shipped. */
class TallDecompositionsTest {
    private final SparkSession spark = SolverSessions.forced(TestSessions.local());

    private DistributedTensor of(long blockRows, double[]... rows) {
        return Tensors.distribute(spark, Tensor.of(rows), blockRows, 100);
    }

    private DistributedTensor vector(double... values) {
        return Tensors.distribute(spark, Tensor.of(values), 2);
    }

    private static double[] row(double... values) {
        return values;
    }

    /** Streams add with compensation: a plain sum of 20,000 squares would itself be off by more than Q is. */
    private static double loss(Tensor q) {
        int columns = q.shape().intSize(1);
        double[] values = q.toDoubleArray();
        TestMatrices.Element error = (i, j) -> (i == j ? 1 : 0)
                - IntStream.range(0, q.shape().intSize(0))
                        .mapToDouble(row -> values[row * columns + i] * values[row * columns + j])
                        .sum();
        return fromFunction(DType.FLOAT64, columns, columns, error).norm().get().asDouble();
    }

    @Test
    void qDoesNotComeFromAnInvertedR() {
        Tensor hilbert = fromFunction(DType.FLOAT64, 20, 10, (i, j) -> 1.0 / (i + j + 1));
        Tensor repeated = fromFunction(DType.FLOAT64, 4, 3, (i, j) -> j < 2 ? 1 : 0);
        for (Tensor a : List.of(hilbert, repeated)) {
            Qr qr = Linalg.qr(Tensors.distribute(spark, a, a.shape().size(0) / 4, 10));
            Tensor q = qr.q().collect();
            assertThat(loss(q)).isLessThan(1e-14);
            assertThat(multiply(q, qr.r().collect()).sub(a).norm().get().asDouble())
                    .isLessThan(1e-14);
        }
    }

    @ParameterizedTest
    @CsvSource({"600, 20, 1", "3000, 50, 37", "20000, 50, 9000"})
    void qIsOrthogonalAtCondition1e15(int rows, int columns, int blockRows) {
        Tensor a = withSingularValues(DType.FLOAT64, rows, columns, geometric(columns, 1e15), 1);
        Qr qr = Linalg.qr(Tensors.distribute(spark, a, blockRows, columns));
        double loss = loss(qr.q().persist().collect());
        assertThat(loss).isLessThan(3e-14);
        assertThat(qr.orthogonalityLoss()).isBetween(loss / 10, 3e-14);
        assertThat(qr.residual()).isBetween(1e-17, 3e-15);
        assertThat(qr.conditionEstimate()).isBetween(1e14, 1e16);
        qr.q().unpersist();
    }

    /** Blocks of one row, shorter than the width, and ragged; the last layout's short blocks are joined. */
    @ParameterizedTest
    @CsvSource({"50, 10, 1, FLOAT32", "50, 10, 7, FLOAT64", "1700, 128, 100, FLOAT64"})
    void lapacksTypesPassItsRatios(int rows, int columns, int blockRows, DType dtype) {
        for (TestMatrices.Type type : TestMatrices.Type.values()) {
            Tensor a = TestMatrices.general(type, dtype, rows, columns, 1);
            Qr qr = Linalg.qr(Tensors.distribute(spark, a, blockRows, columns));
            Tensor q = qr.q().collect();
            assertThat(TestRatios.factorization(a, q, qr.r().collect()))
                    .as("%s", type)
                    .isLessThan(TestRatios.THRESHOLD);
            assertThat(TestRatios.orthogonality(q)).as("%s", type).isLessThan(TestRatios.THRESHOLD);
        }
    }

    @Test
    void blocksOfOneAndThreeRowsWithEmptyPartitionsBetween() {
        Tensor a = Tensor.of(new double[][] {{1, 1}, {1, -1}, {1, 1}, {1, -1}});
        Grid grid = Grid.of(new long[] {0, 1, 4}, new long[] {0, 2});
        Blocks blocks =
                Blocks.read(spark, "test", new Source.Local(a), grid, Placement.of(2, 4, block -> 2 * block + 1));
        Qr qr = Linalg.qr(DistributedTensor.of(blocks));
        assertThat(qr.r().collect().toDoubleArray()).containsExactly(row(2, 0, 0, 2), within(1e-15));
        assertThat(qr.q().collect().toDoubleArray()).containsExactly(a.div(2).toDoubleArray(), within(1e-15));
    }

    @Test
    void theBitsDoNotDependOnThePartitionsOrOnARecomputation() {
        Tensor a = gaussian(DType.FLOAT64, 700, 3, 1);
        Grid grid = Grid.regular(a.shape(), 2, 3);
        List<Tensor> results = new ArrayList<>();
        for (int partitions : new int[] {1, 5}) {
            Placement placement = Placement.of(grid.blockCount(), partitions, block -> block % partitions);
            Qr qr = Linalg.qr(DistributedTensor.of(Blocks.read(spark, "test", new Source.Local(a), grid, placement)));
            if (partitions > 1) {
                SolverSessions.loseEverything(spark);
            }
            results.add(Matrices.stacked(List.of(qr.r().collect(), qr.q().collect())));
        }
        assertThat(results.get(1)).isEqualTo(results.get(0));
    }

    @Test
    void singularValuesDoNotComeFromTheGramMatrix() {
        Svd svd = Linalg.svd(of(1, row(1, 1), row(1e-8, 0), row(0, 1e-8), row(0, 0)));
        assertThat(svd.s().collect().get(0).asDouble()).isCloseTo(Math.sqrt(2), within(1e-15));
        assertThat(svd.s().collect().get(1).asDouble()).isCloseTo(1e-8, within(1e-15));
        Svd notTall = Linalg.svd(of(1, row(1, 1), row(1e-8, 0), row(0, 1e-8)));
        assertThat(notTall.s().collect().toDoubleArray()).containsExactly(row(Math.sqrt(2), 1e-8), within(1e-15));
    }

    @Test
    void aWideMatrixHasAThinSvd() {
        Svd svd = Linalg.svd(of(1, row(3, 0, 0, 0, 0), row(0, 0, 4, 0, 0)));
        assertThat(svd.s().collect()).isEqualTo(Tensor.of(row(4, 3)));
        assertThat(svd.u().shape()).isEqualTo(Shape.of(2, 2));
        assertThat(svd.v().shape()).isEqualTo(Shape.of(5, 2));
        assertThat(svd.residual()).isLessThan(1e-15);
    }

    @Test
    void aShortRankGivesTheLeastNorm() {
        LeastSquares equal = Linalg.lstsq(of(1, row(1, 1), row(2, 2), row(3, 3)), vector(2, 4, 6));
        assertThat(equal.rank()).isOne();
        assertThat(equal.solution().collect().toDoubleArray()).containsExactly(row(1, 1), within(1e-14));

        Tensor uneven = fromFunction(DType.FLOAT64, 5, 2, (i, j) -> (i + 1) * (j == 0 ? 1 : 1000));
        Tensor x = Linalg.lstsq(Tensors.distribute(spark, uneven, 2), vector(2, 4, 6, 8, 10))
                .solution()
                .collect();
        assertThat(x.shape()).isEqualTo(Shape.of(2));
        assertThat(x.toDoubleArray()).containsExactly(row(2 / 1000001.0, 2000 / 1000001.0), within(1e-18));
    }

    @Test
    void theRankCutoffDoesNotGrowWithTheRows() {
        DistributedTensor a = Tensors.rand(spark, DType.FLOAT32, Shape.of(9_000_000, 2), 1);
        LeastSquares fit = Linalg.lstsq(a, Tensors.full(spark, DType.FLOAT32, Shape.of(9_000_000), 1));
        assertThat(fit.rank()).isEqualTo(2);
        assertThat(fit.solution().dtype()).isEqualTo(DType.FLOAT32);
        assertThat(fit.solution().collect().toDoubleArray()).containsExactly(row(6 / 7.0, 6 / 7.0), within(2e-3));
    }

    /** Tall, nearly square and wide: each takes its own path. */
    @ParameterizedTest
    @CsvSource({"30, 4", "7, 5", "4, 9"})
    void weightsRidgeAndInterceptSolveTheirNormalEquations(int rows, int columns) {
        Tensor a = gaussian(DType.FLOAT64, rows, columns, 1).add(3);
        Tensor b = gaussian(DType.FLOAT64, rows, 2, 2).add(50);
        Tensor weights = fromFunction(DType.FLOAT64, rows, 1, (i, j) -> i % 4);
        LeastSquares fit = Linalg.lstsq(
                Tensors.distribute(spark, a, 4),
                Tensors.distribute(spark, b, 3),
                LeastSquares.Options.defaults()
                        .intercept(true)
                        .ridge(0.7)
                        .weights(Tensors.distribute(spark, weights.reshape(rows), 5)));

        Tensor design = fromFunction(
                DType.FLOAT64,
                rows,
                columns + 1,
                (i, j) -> j == 0 ? 1 : a.get(i, j - 1).asDouble());
        Tensor penalty = fromFunction(DType.FLOAT64, columns + 1, columns + 1, (i, j) -> i == j && i > 0 ? 0.7 : 0);
        Tensor weighted = transpose(design.mul(weights));
        Tensor expected = multiply(weighted, design).add(penalty).inv().matmul(multiply(weighted, b));
        assertThat(fit.solution().collect().toDoubleArray()).containsExactly(expected.toDoubleArray(), within(1e-10));
        Tensor residuals = multiply(design, expected).sub(b).mul(weights.sqrt()).norm(2, 0);
        assertThat(fit.residualNorms().toDoubleArray()).containsExactly(residuals.toDoubleArray(), within(1e-10));
        assertThat(fit.rank()).isEqualTo(columns + 1);
        assertThat(fit.residual()).isLessThan(1e-15);
    }

    /** The columns are a slope, then constants of growing size. Tall, nearly square and wide each take their own path. */
    @ParameterizedTest
    @CsvSource({"12, 3", "4, 2", "5, 3", "2, 3", "3, 4", "1, 2"})
    void theInterceptTakesNoPartInTheLeastNorm(int rows, int columns) {
        Tensor a = fromFunction(DType.FLOAT64, rows, columns, (i, j) -> j == 0 ? i : 5 * Math.pow(1.1e9, j - 1));
        LeastSquares fit = Linalg.lstsq(
                Tensors.distribute(spark, a, 4),
                vector(IntStream.range(0, rows).mapToDouble(i -> 3 + 2 * i).toArray()),
                LeastSquares.Options.defaults().intercept(true));
        assertThat(fit.rank()).isEqualTo(Math.min(rows, 2));
        assertThat(fit.solution().collect().toDoubleArray())
                .containsExactly(Arrays.copyOf(row(3, rows > 1 ? 2 : 0), columns + 1), within(1e-13));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 8})
    void fullIndicatorsAreCentredOnTheIntercept(int rows) {
        Tensor a = fromFunction(DType.FLOAT64, rows, 2, (i, j) -> i % 2 == j ? 1 : 0);
        LeastSquares fit = Linalg.lstsq(
                Tensors.distribute(spark, a, 4),
                vector(IntStream.range(0, rows)
                        .mapToDouble(i -> 100 + 2 * (i % 2))
                        .toArray()),
                LeastSquares.Options.defaults().intercept(true));
        assertThat(fit.solution().collect().toDoubleArray()).containsExactly(row(101, -1, 1), within(1e-12));
    }

    @Test
    void aMeanNeitherOverflowsNorWraps() {
        Pca two = Linalg.pca(Tensors.distribute(TestSessions.local(), Tensor.of(new double[][] {{1e308, 1}, {1e308, 2}
        })));
        assertThat(two.mean().collect()).isEqualTo(Tensor.of(row(1e308, 1.5)));
        assertThat(two.explainedVariance().toDoubleArray()).containsExactly(row(0.5, 0), within(1e-15));
        assertThat(two.svd().rank()).isOne();
        Pca forty = Linalg.pca(
                Tensors.distribute(spark, fromFunction(DType.FLOAT64, 40, 2, (i, j) -> j == 0 ? 1e307 : i % 2), 7));
        assertThat(forty.explainedVariance().toDoubleArray()).containsExactly(row(10 / 39.0, 0), within(1e-15));
        Tensor longs = Tensor.of(new long[] {1L << 62, 1L << 62, 1L << 62}, 3, 1);
        assertThat(Linalg.pca(Tensors.distribute(spark, longs)).mean().collect())
                .isEqualTo(Tensor.of(row(0x1p62)));
    }

    @Test
    void pcaKeepsASmallVarianceBesideALargeMean() {
        DistributedTensor a = Tensors.distribute(
                spark,
                Tensor.of(new long[] {1_000_000_001, 7, 1_000_000_002, 7, 1_000_000_003, 7, 1_000_000_002, 7}, 4, 2),
                1,
                2);
        Pca pca = Linalg.pca(a, 1);
        assertThat(pca.mean().collect()).isEqualTo(Tensor.of(row(1_000_000_002, 7)));
        assertThat(pca.explainedVariance().toDoubleArray()).containsExactly(row(2 / 3.0), within(1e-15));
        assertThat(pca.explainedVarianceRatio().toDoubleArray()).containsExactly(row(1), within(1e-15));
        assertThat(pca.scores().collect().toDoubleArray()).containsExactly(row(-1, 0, 1, 0), within(1e-15));
        assertThat(pca.transform(a).collect().toDoubleArray()).containsExactly(row(-1, 0, 1, 0), within(1e-15));
        assertThat(pca.svd().rank()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"20, 4", "4, 20", "6, 5", "5, 6"})
    void aValueThatIsNotFiniteIsRefusedWithItsPlace(int rows, int columns) {
        Tensor local = fromFunction(
                DType.FLOAT32, rows, columns, (i, j) -> i == 3 && j == 2 ? Double.NEGATIVE_INFINITY : i * j);
        DistributedTensor a = Tensors.distribute(spark, local, 2);
        String message = ": A has -Infinity at [3, 2], but must be finite";
        assertThatThrownBy(() -> Linalg.qr(a))
                .isInstanceOf(TensorException.class)
                .hasMessage("qr" + message);
        assertThatThrownBy(() -> Linalg.svd(a)).hasMessage("svd" + message);
        assertThatThrownBy(() -> Linalg.pca(a)).hasMessage("pca" + message);
        assertThatThrownBy(() -> Linalg.lstsq(a, vector(new double[rows]))).hasMessage("lstsq" + message);
    }

    @Test
    void wrongCallsAreRefused() {
        DistributedTensor a = of(2, row(1), row(2), row(3));
        assertThatThrownBy(() -> Linalg.qr(vector(1, 2))).hasMessage("qr: A must be one matrix, not of shape [2]");
        assertThatThrownBy(() -> Linalg.svd(a, 2)).hasMessage("svd: k is 2, but a matrix of 3 x 1 has only 1 values");
        assertThatThrownBy(() -> Linalg.symeig(a)).hasMessage("symeig: A must be square, not shape [3, 1]");
        assertThatThrownBy(() -> Linalg.lstsq(a, vector(1, 2)))
                .hasMessageContainingAll("B of shape [2]", "A of shape [3, 1]");
        assertThatThrownBy(() -> Linalg.lstsq(
                        a, vector(1, 2, 3), LeastSquares.Options.defaults().weights(vector(1, 1, -1))))
                .hasMessageStartingWith("lstsq: the weight of row 2 is -1.0");
        assertThatThrownBy(() -> Tensors.zeros(spark, DType.FLOAT64, 8193, 8193).eig(false))
                .hasMessageContaining("past the limit of 8192");
    }

    @ParameterizedTest
    @CsvSource({"0, 3", "3, 0", "0, 0"})
    void anEmptyMatrixHasEmptyFactors(int rows, int columns) {
        DistributedTensor a = Tensors.distribute(spark, Tensor.zeros(DType.FLOAT64, rows, columns));
        Qr qr = Linalg.qr(a);
        assertThat(qr.q().collect().shape()).isEqualTo(Shape.of(rows, 0));
        assertThat(qr.rank()).isZero();
        assertThat(qr.residual()).isZero();
        assertThat(Linalg.svd(a).v().collect().shape()).isEqualTo(Shape.of(columns, 0));
        assertThat(Linalg.lstsq(a, vector(new double[rows])).solution().collect())
                .isEqualTo(Tensor.zeros(DType.FLOAT64, columns));
    }
}
