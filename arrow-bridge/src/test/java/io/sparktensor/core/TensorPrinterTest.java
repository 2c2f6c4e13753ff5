package io.sparktensor.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TensorPrinterTest {
    private static final Tensor MATRIX = Tensor.of(new float[] {0.1f, -2.71828f, 300, Float.NaN}, 2, 2);

    @Test
    void printsAllDigitsByDefault() {
        assertThat(MATRIX).hasToString("float32 [2, 2]\n[[0.1, -2.71828],\n [300.0, NaN]]");
        assertThat(TensorPrinter.standard().print(MATRIX.gt(0).sum())).isEqualTo("2");
    }

    @Test
    void takesASeparatorAPrecisionAWidthAndADtype() {
        TensorPrinter printer =
                TensorPrinter.standard().separator(" |").precision(2).width(6);
        assertThat(printer.print(MATRIX)).isEqualTo("[[   0.1 |  -2.7] |\n [ 300.0 |   NaN]]");
        assertThat(TensorPrinter.standard().as(DType.INT32).print(MATRIX.narrow(0, 0, 1)))
                .isEqualTo("[[0, -2]]");
    }

    @Test
    void showsOnlyTheCornersOfALargeTensor() {
        Tensor counting = Tensor.fromFunction(DType.INT32, Shape.of(2000), at -> at[0]);
        assertThat(TensorPrinter.standard().print(counting)).isEqualTo("[0, 1, 2, ..., 1997, 1998, 1999]");
        assertThat(TensorPrinter.standard().whole().print(counting))
                .contains(" 1000,")
                .doesNotContain("...");
    }
}
