package io.sparktensor.spark.catalyst.encoding;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import org.jspecify.annotations.Nullable;

/** Storage that one thread reads row after row into. Rows of one shape share it, so it stays in the processor's cache. */
public final class ReadBuffer {
    private @Nullable Tensor last;

    /** Returns a dense tensor that holds any values. */
    Tensor sized(DType dtype, long... sizes) {
        Tensor tensor = last;
        if (tensor == null || tensor.dtype() != dtype || !has(tensor.shape(), sizes)) {
            tensor = Storage.allocate(dtype, ValueLimit.require(Shape.of(sizes)));
            last = tensor;
        }
        return tensor;
    }

    private static boolean has(Shape shape, long[] sizes) {
        boolean same = shape.rank() == sizes.length;
        for (int axis = 0; same && axis < sizes.length; axis++) {
            same = shape.size(axis) == sizes[axis];
        }
        return same;
    }
}
