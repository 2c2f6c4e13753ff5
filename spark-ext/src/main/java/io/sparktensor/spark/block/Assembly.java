package io.sparktensor.spark.block;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import org.jspecify.annotations.Nullable;

/** Puts one window of a tensor together from parts that cover it. One part that covers it all is not copied. */
public final class Assembly {
    private final DType dtype;
    private final Window window;
    private @Nullable Tensor tensor;

    public Assembly(DType dtype, Window window) {
        this.dtype = dtype;
        this.window = window;
    }

    /** Takes what lies inside the window of a part that holds another window. */
    public void add(Window held, Tensor part) {
        Window shared = window.intersect(held);
        if (shared.equals(window)) {
            tensor = shared.of(part, held);
        } else {
            Storage.copy(shared.of(part, held), shared.of(tensor(), window));
        }
    }

    public Tensor tensor() {
        if (tensor == null) {
            tensor = Storage.allocate(dtype, window.shape());
        }
        return tensor;
    }
}
