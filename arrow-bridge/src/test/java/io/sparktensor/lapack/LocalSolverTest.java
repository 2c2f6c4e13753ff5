package io.sparktensor.lapack;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalSolverTest extends SolverContract {
    @Override
    protected List<Tensor> call(int block, String operator, Object... arguments) {
        return ((Tensor) arguments[0])
                .call(operator, arguments).stream().map(Tensor.class::cast).toList();
    }

    @Override
    protected Stream<Problem> problems() {
        return everyType(IntStream.of(0, 1, 2, 3, 5, 10, 50)
                .mapToObj(size -> new int[] {size, 1})
                .toArray(int[][]::new));
    }

    @Test
    void anErrorInABatchNamesTheElement() {
        Tensor batch = Tensor.of(new double[] {1, 0, 0, 1, 1, 2, 2, 1}, 2, 2, 2);
        assertThatThrownBy(batch::cholesky)
                .hasMessage(
                        "cholesky: batch element [1]: the matrix is not positive definite: leading minor 2 is not positive");
    }
}
