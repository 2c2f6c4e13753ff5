package io.sparktensor.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    private static final Tensor STORAGE = Tensor.of(new int[] {0, 1, 2, 3, 4, 5, 6, 7});

    @Test
    void viewsReadTheStorageInTheirOrder() {
        assertThat(Layout.COLUMN_MAJOR.view(STORAGE, 2, 3).toLongArray()).containsExactly(0, 2, 4, 1, 3, 5);
        assertThat(Layout.COLUMN_MAJOR.padded(3).view(STORAGE, 2, 3).toLongArray())
                .containsExactly(0, 3, 6, 1, 4, 7);
        assertThat(Layout.ROW_MAJOR.padded(5).view(STORAGE, 2, 3).toLongArray()).containsExactly(0, 1, 2, 5, 6, 7);
    }

    @Test
    void aCopyKeepsItsElementsUnderOtherStrides() {
        Tensor cube = STORAGE.reshape(2, 2, 2);
        Tensor copy = Layout.COLUMN_MAJOR.padded(4).copy(cube);
        assertThat(copy).isEqualTo(cube);
        assertThat(copy.strides()).containsExactly(1, 4, 8);
    }

    @Test
    void storageThatIsTooShortIsRefused() {
        assertThatThrownBy(() -> Layout.ROW_MAJOR.padded(6).view(STORAGE, 2, 3))
                .hasMessage("shape [2, 3] needs 9 values in this layout, not 8");
        assertThatThrownBy(() -> Layout.ROW_MAJOR.padded(2).view(STORAGE, 2, 3))
                .hasMessage("the leading dimension 2 is too short for shape [2, 3]");
    }

    @Test
    void layoutOperatorsShareTheArray() {
        Tensor view =
                STORAGE.reshape(2, 4).permute(1, 0).narrow(0, 1, 2).unsqueeze(0).expand(3, 2, 2);
        assertThat(Storage.array(view)).isSameAs(Storage.array(STORAGE));
    }

    @Test
    void aFunctionFillsEveryCoordinate() {
        Tensor filled = Tensor.fromFunction(
                DType.INT64, Shape.of(70, 11, 130), at -> (1L << 60) + (at[0] * 11 + at[1]) * 130 + at[2]);
        assertThat(filled.toLongArray())
                .isEqualTo(
                        LongStream.range(1L << 60, (1L << 60) + 70 * 11 * 130).toArray());
    }
}
