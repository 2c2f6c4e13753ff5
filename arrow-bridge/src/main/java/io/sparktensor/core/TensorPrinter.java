package io.sparktensor.core;

import java.util.Arrays;

/** Writes a tensor as nested brackets. */
public final class TensorPrinter {
    private TensorPrinter() {}

    public static TensorPrinter standard() {
        return new TensorPrinter();
    }

    public String print(Tensor tensor) {
        return Arrays.toString(tensor.toDoubleArray());
    }
}
