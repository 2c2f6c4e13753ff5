package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Elementwise sums or means in float64, with what each addition rounded away kept beside them. Terms near the end of
 * float64's range are summed apart, scaled down, so that only a result can overflow.
 */
final class CompensatedSum implements Accumulator {
    private static final double HUGE = 0x1p900;
    private static final double SCALE = 0x1p-512;

    private final boolean mean;
    private final CommonShape shape = new CommonShape();
    private double totalWeight;

    /** The sums of the ordinary terms and then, once there is one, those of the huge terms. */
    private double[] sums = {};

    private double[] errors = {};
    private int size;

    CompensatedSum(boolean mean) {
        this.mean = mean;
    }

    @Override
    public void add(@Nullable Object[] arguments, double weight) {
        take((Tensor) Objects.requireNonNull(arguments[0]), weight);
        totalWeight += weight;
    }

    @Override
    public List<Tensor> state() {
        if (shape.isUnset()) {
            return List.of();
        }
        List<Tensor> state = new ArrayList<>(List.of(
                shape.wrap(Arrays.copyOf(sums, size)),
                shape.wrap(Arrays.copyOf(errors, size)),
                States.weight(totalWeight)));
        if (sums.length > size) {
            state.add(Tensor.of(Arrays.copyOfRange(sums, size, 2 * size)));
            state.add(Tensor.of(Arrays.copyOfRange(errors, size, 2 * size)));
        }
        return state;
    }

    @Override
    public void merge(List<Tensor> state) {
        take(state.get(0), 1);
        addErrors(state.get(1), 0);
        totalWeight += States.weight(state.get(2));
        if (state.size() > 3) {
            double[] huge = state.get(3).toDoubleArray();
            for (int i = 0; i < size; i++) {
                addHuge(i, huge[i]);
            }
            addErrors(state.get(4), size);
        }
    }

    @Override
    public @Nullable Tensor result() {
        double divisor = mean ? Centre.finite(totalWeight) : 1;
        double[] results = new double[size];
        Arrays.setAll(results, i -> total(i) / divisor + (sums.length > size ? total(size + i) / divisor / SCALE : 0));
        return shape.isUnset() ? null : shape.wrap(results);
    }

    /** An infinite sum leaves NaN as its error. */
    private double total(int index) {
        return Double.isFinite(errors[index]) ? sums[index] + errors[index] : sums[index];
    }

    private void take(Tensor tensor, double weight) {
        if (shape.isUnset()) {
            size = (int) tensor.shape().count();
            sums = new double[size];
            errors = new double[size];
        }
        shape.require(tensor);
        double[] values = tensor.toDoubleArray();
        for (int i = 0; i < values.length; i++) {
            double term = values[i] * weight;
            if (Math.abs(term) > HUGE) {
                addHuge(i, values[i] * SCALE * weight);
            } else {
                addTerm(i, term);
            }
        }
    }

    private void addHuge(int index, double scaled) {
        if (sums.length == size) {
            sums = Arrays.copyOf(sums, 2 * size);
            errors = Arrays.copyOf(errors, 2 * size);
        }
        addTerm(size + index, scaled);
    }

    /** Knuth's two-sum, which has no branch. */
    private void addTerm(int index, double term) {
        double sum = sums[index] + term;
        double added = sum - sums[index];
        errors[index] += (sums[index] - (sum - added)) + (term - added);
        sums[index] = sum;
    }

    private void addErrors(Tensor part, int from) {
        double[] more = part.toDoubleArray();
        for (int i = 0; i < size; i++) {
            errors[from + i] += more[i];
        }
    }
}
