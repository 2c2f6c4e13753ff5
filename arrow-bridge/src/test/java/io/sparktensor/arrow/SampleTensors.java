package io.sparktensor.arrow;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;

/** Tensors whose elements are all different, as far as the dtype allows. */
public final class SampleTensors {
    private SampleTensors() {}

    public static Tensor counting(DType dtype, long... sizes) {
        Tensor tensor = Tensor.zeros(dtype, sizes);
        for (int i = 0; i < tensor.shape().count(); i++) {
            Storage.set(tensor, i, Scalar.of(dtype == DType.BOOL ? i % 3 : i));
        }
        return tensor;
    }
}
