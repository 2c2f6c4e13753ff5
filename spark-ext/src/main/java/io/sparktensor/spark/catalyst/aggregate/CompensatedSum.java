package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Elementwise sums or means in float64, with what each addition rounded away kept beside them. */
final class CompensatedSum implements Accumulator {
    private final boolean mean;
    private final CommonShape shape = new CommonShape();
    private double[] sums = {};
    private double[] errors = {};
    private long count;

    CompensatedSum(boolean mean) {
        this.mean = mean;
    }

    @Override
    public void add(@Nullable Object[] arguments) {
        take((Tensor) Objects.requireNonNull(arguments[0]), 1);
    }

    @Override
    public List<Tensor> state() {
        return count == 0 ? List.of() : List.of(shape.wrap(sums), shape.wrap(errors), States.count(count));
    }

    @Override
    public void merge(List<Tensor> state) {
        take(state.get(0), States.count(state.get(2)));
        double[] more = state.get(1).toDoubleArray();
        Arrays.setAll(errors, i -> errors[i] + more[i]);
    }

    @Override
    public @Nullable Tensor result() {
        double[] results = new double[sums.length];
        // An infinite sum leaves NaN as its error.
        Arrays.setAll(
                results,
                i -> (Double.isFinite(errors[i]) ? sums[i] + errors[i] : sums[i]) / (mean ? (double) count : 1));
        return count == 0 ? null : shape.wrap(results);
    }

    /** Knuth's two-sum, which has no branch. */
    private void take(Tensor tensor, long rows) {
        shape.require(tensor);
        double[] values = tensor.toDoubleArray();
        if (count == 0) {
            sums = new double[values.length];
            errors = new double[values.length];
        }
        count += rows;
        for (int i = 0; i < values.length; i++) {
            double sum = sums[i] + values[i];
            double added = sum - sums[i];
            errors[i] += (sums[i] - (sum - added)) + (values[i] - added);
            sums[i] = sum;
        }
    }
}
