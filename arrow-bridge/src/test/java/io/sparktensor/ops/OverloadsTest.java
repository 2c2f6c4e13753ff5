package io.sparktensor.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.Tensor;
import org.junit.jupiter.api.Test;

/** What the conformance cases cannot say about the operators that are composed of others. */
class OverloadsTest {
    private static final Tensor X = Tensor.of(new double[] {1, 5, 4, 2}, 2, 2);

    @Test
    void anExtremeIsOfAllAlongADimensionOrOfTwo() {
        assertThat(X.max().get().asDouble()).isEqualTo(5);
        assertThat(X.min(1).indices().toLongArray()).containsExactly(0, 1);
        assertThat(X.max(X.transpose()).toDoubleArray()).containsExactly(1, 5, 5, 2);
        assertThat(X.median().get().asDouble()).isEqualTo(2);
    }

    @Test
    void aLongProductOfMatricesAndAVectorStartsAtTheVector() {
        // From the left, the first product would have 2^32 elements.
        Tensor tall = Tensor.of(new double[] {1}).expand(1 << 16, 1);
        assertThat(tall.einsum("ij,jk,k->i", tall.transpose(), tall.flatten())
                        .amin()
                        .get()
                        .asDouble())
                .isEqualTo(1 << 16);
    }

    @Test
    void tooManyPartsAreRefused() {
        assertThatThrownBy(() -> Tensor.of(new double[] {1}).expand(1 << 20).unbind())
                .hasMessageContaining("past the limit");
    }

    @Test
    void theOldSolveNamesTheOneThatTakesItsMatrixFirst() {
        assertThatThrownBy(() -> X.solve(Tensor.of(new double[] {1, 2}, 2, 1)))
                .hasMessageContaining("linalg_solve(A, B)");
    }
}
