package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Elementwise minima or maxima. */
final class Extreme implements Accumulator {
    private final boolean largest;
    private final boolean floating;
    private final CommonShape shape = new CommonShape();
    private double[] doubles = {};
    private long[] longs = {};

    Extreme(boolean largest, DType dtype) {
        this.largest = largest;
        this.floating = dtype.isFloating();
    }

    @Override
    public void add(@Nullable Object[] arguments, double weight) {
        take((Tensor) Objects.requireNonNull(arguments[0]));
    }

    @Override
    public List<Tensor> state() {
        return shape.isUnset() ? List.of() : List.of(floating ? shape.wrap(doubles) : shape.wrap(longs));
    }

    @Override
    public void merge(List<Tensor> state) {
        take(state.get(0));
    }

    @Override
    public @Nullable Tensor result() {
        return shape.isUnset() ? null : state().get(0);
    }

    private void take(Tensor tensor) {
        boolean first = shape.isUnset();
        shape.require(tensor);
        if (floating) {
            double[] values = tensor.toDoubleArray();
            for (int i = 0; !first && i < values.length; i++) {
                values[i] = largest ? Math.max(doubles[i], values[i]) : Math.min(doubles[i], values[i]);
            }
            doubles = values;
        } else {
            long[] values = tensor.toLongArray();
            for (int i = 0; !first && i < values.length; i++) {
                values[i] = largest ? Math.max(longs[i], values[i]) : Math.min(longs[i], values[i]);
            }
            longs = values;
        }
    }
}
