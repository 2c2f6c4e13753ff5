package io.sparktensor.linalg;

import static io.sparktensor.linalg.TestMatrices.correlated;
import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestMatrices.geometric;
import static io.sparktensor.linalg.TestRatios.distance;
import static io.sparktensor.linalg.TestRatios.multiply;
import static io.sparktensor.linalg.TestRatios.norm;
import static io.sparktensor.linalg.TestRatios.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.blas.Libraries;
import io.sparktensor.blas.Workspace;
import io.sparktensor.blas.Workspaces;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TallQrTest {
    @AfterEach
    void noScratchIsLeft() {
        assertThat(Libraries.scratchBytesInUse()).isZero();
    }

    private static boolean takesFastPath(RowBlock block, int targets, DType dtype) {
        return TallQr.of(block, targets, dtype) instanceof CholeskyQr;
    }

    /** The bound is a fixed number of roundings: LAPACK's ratios, which divide by the rows, would hide a weak guard. */
    @ParameterizedTest
    @CsvSource({
        "FLOAT64, 24, 1, true",
        "FLOAT64, 24, 3, true",
        "FLOAT64, 10, 3, true",
        "FLOAT64, 24, 10, true",
        "FLOAT64, 24, 5e4, true",
        "FLOAT64, 10, 5e4, true",
        "FLOAT64, 100, 1e3, true",
        "FLOAT64, 24, 1e7, false",
        "FLOAT64, 10, 1e7, false",
        "FLOAT64, 24, 1e15, false",
        "FLOAT32, 24, 1, true",
        "FLOAT32, 24, 1e3, true",
        "FLOAT32, 10, 1e3, true",
        "FLOAT32, 24, 5e4, true",
        "FLOAT32, 24, 1e7, false"
    })
    void bothSidesOfTheGuardAreAccurate(DType dtype, int width, double condition, boolean fast) {
        Tensor a = correlated(dtype, 6500, geometric(width, condition), 1);
        RowBlock block = RowBlock.of("A", a, 0);
        assertThat(takesFastPath(block, 0, dtype)).isEqualTo(fast);

        TallQr qr = TallQr.from(TallQr.of(block, 0, dtype).tensors());
        Tensor r = qr.r();
        Tensor identity = Matrices.identity(width, width);
        Tensor q = qr.times(block, identity, dtype);
        assertThat(distance(multiply(transpose(q), q), identity)).isLessThan(100 * Precision.ulp(dtype));
        assertThat(distance(multiply(q, r), a) / norm(a)).isLessThan(10 * Precision.ulp(dtype));

        Tensor w = gaussian(DType.FLOAT64, width, 3, 2);
        Tensor product = qr.times(block, w, dtype);
        assertThat(distance(product, multiply(q, w)) / norm(product)).isLessThan(20 * Precision.ulp(dtype));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 140})
    void theFastPathAgreesWithHouseholderOnStridedParts(int width) {
        Tensor a = Matrices.transposed(gaussian(DType.FLOAT32, width, 4000, 1));
        Tensor b = Matrices.columns(gaussian(DType.FLOAT64, 4000, 3, 2), 1, 1);
        RowBlock block = RowBlock.of("A", a, 0).beside("B", b);
        assertThat(takesFastPath(block, 1, DType.FLOAT64)).isTrue();
        Tensor joined = fromFunction(
                DType.FLOAT64,
                4000,
                width + 1,
                (row, column) -> (column < width ? a.get(row, column) : b.get(row, 0)).asDouble());
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Tensor householder = new PanelTree(workspace, 4000, width + 1, RowBlock.of("A", joined, 0)::load, false)
                    .r()
                    .toTensor();
            assertThat(distance(TallQr.r(block, 1, DType.FLOAT64), householder)).isLessThan(4e-15 * norm(householder));
        }
    }

    @Test
    void rowsOutsideTheSampleCanStillRefuseTheFastPath() {
        Random random = new Random(1);
        Tensor a = fromFunction(DType.FLOAT64, 9000, 2, (row, column) -> row == 8999 ? 1e9 : random.nextGaussian());
        assertThat(takesFastPath(RowBlock.of("A", a, 0), 0, DType.FLOAT64)).isFalse();
    }

    @Test
    void anOutlierThatTheSampleMissesCostsASecondTry() {
        Random random = new Random(1);
        Tensor a = fromFunction(DType.FLOAT64, 9000, 3, (row, column) -> row == 8999 ? 1e4 : random.nextGaussian());
        RowBlock block = RowBlock.of("A", a, 0)
                .beside("B", Matrices.columns(a, 0, 1).exp().clamp(0, 9));
        assertThat(takesFastPath(block, 1, DType.FLOAT64)).isTrue();
        Tensor q = TallQr.of(block, 1, DType.FLOAT64).times(block, Matrices.identity(4, 4), DType.FLOAT64);
        assertThat(distance(multiply(transpose(q), q), Matrices.identity(4, 4))).isLessThan(100 * Math.ulp(1.0));
    }

    /** The columns are off centre and nearly parallel, the rows are sorted and weighted, and the fit is close. */
    @Test
    void correlatedSortedRowsTakeTheFastPathWithHouseholdersR() {
        Random random = new Random(1);
        Tensor a = fromFunction(DType.FLOAT64, 6000, 8, (row, column) -> 50 + row / 100.0 + random.nextGaussian());
        Tensor b = fromFunction(
                DType.FLOAT64, 6000, 1, (row, column) -> a.get(row, 3).asDouble() + 1e-6 * random.nextGaussian());
        Tensor weights = fromFunction(DType.FLOAT64, 6000, 1, (row, column) -> row % 4);
        RowBlock block = RowBlock.of("A", a, 0).beside("B", b).withOnes().weighted(weights);
        assertThat(takesFastPath(block, 1, DType.FLOAT64)).isTrue();
        Tensor householder = HouseholderQr.of(block).r();
        Tensor r = TallQr.r(block, 1, DType.FLOAT64);
        assertThat(distance(r, householder)).isLessThan(4e-15 * norm(householder));
        assertThat(r.get(9, 9).asDouble()).isCloseTo(householder.get(9, 9).asDouble(), withinPercentage(1e-5));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-170, 1e170})
    void squaresOutOfRangeGoToHouseholder(double scale) {
        Random random = new Random(1);
        Tensor a = fromFunction(DType.FLOAT64, 9000, 2, (row, column) -> scale * random.nextGaussian());
        Tensor r = TallQr.r(RowBlock.of("A", a, 0), 0, DType.FLOAT64);
        assertThat(r.get(1, 1).asDouble() / scale).isCloseTo(Math.sqrt(9000), withinPercentage(3));
    }

    @Test
    void aCloseFitKeepsItsResidualOnTheFastPath() {
        Tensor a = gaussian(DType.FLOAT64, 7000, 5, 1);
        Tensor exact = multiply(a, gaussian(DType.FLOAT64, 5, 2, 2));
        Random random = new Random(3);
        Tensor b = fromFunction(
                DType.FLOAT64,
                7000,
                2,
                (row, column) -> exact.get(row, column).asDouble() + 1e-9 * random.nextGaussian());
        RowBlock block = RowBlock.of("A", a, 0).beside("B", b);
        assertThat(takesFastPath(block, 2, DType.FLOAT64)).isTrue();
        assertThat(takesFastPath(block, 0, DType.FLOAT64)).isFalse();

        Tensor householder = TallQr.r(block, 0, DType.FLOAT64);
        assertThat(distance(TallQr.r(block, 2, DType.FLOAT64), householder)).isLessThan(4e-15 * norm(householder));
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 1e3, 1e10})
    void otherRowsThanThoseFactoredAreNoticed(double condition) {
        Tensor a = correlated(DType.FLOAT64, 5000, geometric(4, condition), 1);
        TallQr qr = TallQr.of(RowBlock.of("A", a, 0), 0, DType.FLOAT64);
        double[] changed = a.toDoubleArray();
        changed[4321] += 1e-5;
        RowBlock other = RowBlock.of("A", Tensor.of(changed, 5000, 4), 0);
        assertThatThrownBy(() -> qr.times(other, Matrices.identity(4, 4), DType.FLOAT64))
                .hasMessageContaining("no longer gives the R that was used");
    }

    @Test
    void namesThePartAndPlaceOfANaN() {
        Tensor a = gaussian(DType.FLOAT32, 9000, 3, 1);
        Tensor b = fromFunction(DType.FLOAT64, 9000, 2, (row, column) -> row == 8000 && column == 1 ? Double.NaN : row);
        RowBlock block = RowBlock.of("A", a, 100).withOnes().beside("B", b);
        assertThatThrownBy(() -> TallQr.r(block, 2, DType.FLOAT64)).hasMessageStartingWith("B has NaN at [8100, 1]");
    }

    @Test
    void netlibGivesTheSameFactors() {
        Tensor a = gaussian(DType.FLOAT64, 2500, 3, 1);
        try (Workspace workspace = Workspaces.onNetlib(DType.FLOAT64)) {
            PanelTree tree = new PanelTree(workspace, 2500, 3, RowBlock.of("A", a, 0)::loadFinite, true);
            Tensor r = tree.r().toTensor();
            Tensor q = Tensor.zeros(DType.FLOAT64, 2500, 3);
            tree.multiply(
                    workspace.matrix(3, 3).identity(),
                    (row, panel) -> panel.storeIn(Matrices.rows(q, row, panel.rows())));
            assertThat(distance(r, TallQr.merge(List.of(a)))).isLessThan(1e-12);
            assertThat(TestRatios.factorization(a, q, r)).isLessThan(1);
        }
    }
}
