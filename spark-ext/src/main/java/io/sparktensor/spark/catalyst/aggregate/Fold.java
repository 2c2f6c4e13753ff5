package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Elementwise sums of integers, and extremes: what needs no more state than its result. */
final class Fold implements Accumulator {
    private final Reduction reduction;
    private final boolean floating;
    private final CommonShape shape = new CommonShape();
    private double[] doubles = {};
    private long[] longs = {};

    Fold(Reduction reduction, DType dtype) {
        this.reduction = reduction;
        this.floating = dtype.isFloating();
    }

    @Override
    public void add(@Nullable Object[] arguments) {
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
            doubles = first ? tensor.toDoubleArray() : combined(doubles, tensor.toDoubleArray());
        } else {
            longs = first ? tensor.toLongArray() : combined(longs, tensor.toLongArray());
        }
    }

    private double[] combined(double[] totals, double[] values) {
        boolean largest = reduction == Reduction.MAXIMUM;
        for (int i = 0; i < totals.length; i++) {
            totals[i] = largest ? Math.max(totals[i], values[i]) : Math.min(totals[i], values[i]);
        }
        return totals;
    }

    private long[] combined(long[] totals, long[] values) {
        for (int i = 0; i < totals.length; i++) {
            totals[i] = reduction == Reduction.SUM
                    ? totals[i] + values[i]
                    : reduction == Reduction.MAXIMUM ? Math.max(totals[i], values[i]) : Math.min(totals[i], values[i]);
        }
        return totals;
    }
}
