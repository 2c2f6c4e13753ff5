package io.sparktensor.linalg;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalSolverTest extends SolverContract {
    @Override
    protected List<Tensor> call(int block, String operator, Object... arguments) {
        return ((Tensor) arguments[0])
                .call(operator, arguments).stream().map(Tensor.class::cast).toList();
    }

    @Override
    protected Stream<Problem> problems() {
        return everyType(IntStream.of(0, 1, 2, 3, 5, 10, 50, 150)
                .mapToObj(size -> new int[] {size, 1})
                .toArray(int[][]::new));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 170, 299})
    void theFailingMinorIsFoundInEitherHalf(int row) {
        for (double value : new double[] {-1, Double.NaN}) {
            Tensor a =
                    TestMatrices.fromFunction(DType.FLOAT64, 300, 300, (i, j) -> i != j ? 0.001 : i == row ? value : 1);
            assertThatThrownBy(a::cholesky).hasMessageContaining("leading minor " + (row + 1) + " is not");
        }
    }

    @Test
    void anErrorInABatchNamesTheElement() {
        Tensor batch = Tensor.of(new double[] {1, 0, 0, 1, 1, 2, 2, 1}, 2, 2, 2);
        assertThatThrownBy(batch::cholesky)
                .hasMessage(
                        "cholesky: batch element [1]: the matrix is not positive definite: leading minor 2 is not positive");
    }
}
