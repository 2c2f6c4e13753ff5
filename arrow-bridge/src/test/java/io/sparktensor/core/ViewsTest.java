package io.sparktensor.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ViewsTest {
    private static final Tensor MATRIX = Tensor.of(new double[] {0, 1, 2, 3, 4, 5}, 2, 3);

    @Test
    void permutingSharesTheArray() {
        Tensor transposed = Views.permute(MATRIX, 1, 0);
        assertThat(Storage.array(transposed)).isSameAs(Storage.array(MATRIX));
        assertThat(transposed.toDoubleArray()).containsExactly(0, 3, 1, 4, 2, 5);
    }

    @Test
    void reshapingKeepsRowMajorOrderWhateverTheStrides() {
        assertThat(Views.reshape(Views.permute(MATRIX, 1, 0), Shape.of(2, 3)).toDoubleArray())
                .containsExactly(0, 3, 1, 4, 2, 5);
        assertThat(Views.reshape(Views.slice(MATRIX, 1, 0, 2, 2), Shape.of(2, 1, 2))
                        .toDoubleArray())
                .containsExactly(0, 2, 3, 5);
    }

    @Test
    void expandingRepeatsWithoutACopy() {
        Tensor expanded = Views.expand(Tensor.of(new long[] {7, 8}, 2, 1), Shape.of(2, 3));
        assertThat((long[]) Storage.array(expanded)).hasSize(2);
        assertThat(expanded.toLongArray()).containsExactly(7, 7, 7, 8, 8, 8);
    }
}
