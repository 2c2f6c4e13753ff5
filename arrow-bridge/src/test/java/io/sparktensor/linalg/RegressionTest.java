package io.sparktensor.linalg;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegressionTest {
    private static Regression.Solution solve(Tensor a, Tensor b) {
        Tensor r = TallQr.r(RowBlock.of("A", a, 0).beside("B", b), 1, a.dtype());
        return Regression.of(a.dtype(), a.shape().size(0), a.shape().intSize(1), null)
                .solve(r);
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, 1000, 1e-30, 1e150})
    void theMinimumNormIsThatOfTheUnscaledColumns(double unit) {
        Tensor a = fromFunction(DType.FLOAT64, 5, 2, (row, column) -> (row + 1) * (column == 0 ? 1 : unit));
        Regression.Solution solution = solve(a, fromFunction(DType.FLOAT64, 5, 1, (row, column) -> 2 * (row + 1)));
        assertThat(solution.rank()).isOne();
        assertThat(solution.x().get(0, 0).asDouble()).isCloseTo(2 / (1 + unit * unit), withinPercentage(1e-12));
        assertThat(solution.x().get(1, 0).asDouble()).isCloseTo(2 * unit / (1 + unit * unit), withinPercentage(1e-12));
    }

    @ParameterizedTest
    @CsvSource({"FLOAT64, 6", "FLOAT64, 999", "FLOAT64, 300000", "FLOAT32, 300000"})
    void indicatorsThatSumToTheInterceptLoseOneRank(DType dtype, int rows) {
        Tensor a = fromFunction(dtype, rows, 4, (row, column) -> column == 0 || row % 3 == column - 1 ? 1 : 0);
        Regression.Solution solution = solve(a, fromFunction(dtype, rows, 1, (row, column) -> 4));
        assertThat(solution.rank()).isEqualTo(3);
        assertThat(solution.x().toDoubleArray()).containsExactly(new double[] {3, 1, 1, 1}, within(1e-12));
    }

    @Test
    void aZeroColumnGetsExactlyZero() {
        Tensor a = fromFunction(DType.FLOAT64, 4, 3, (row, column) -> column == 1 ? 0 : 1e-200 * Math.pow(row, column));
        double[] x = solve(a, fromFunction(DType.FLOAT64, 4, 1, (row, column) -> 1e-200 * (2 + 3 * row * row)))
                .x()
                .toDoubleArray();
        assertThat(x).containsExactly(new double[] {2, 0, 3}, within(1e-14));
        assertThat(x[1] == 0).isTrue();
    }
}
