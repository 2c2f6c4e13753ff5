package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Elementwise variances in one pass, from sums of squared distances to a moving mean. */
final class Variance implements Accumulator {
    private final double correction;
    private final CommonShape shape = new CommonShape();
    private final Centre centre = new Centre();
    private double[] scatter = {};

    Variance(double correction) {
        this.correction = correction;
    }

    @Override
    public void add(@Nullable Object[] arguments, double weight) {
        Tensor tensor = (Tensor) Objects.requireNonNull(arguments[0]);
        admit(tensor);
        widen(centre.merge(weight, tensor.toDoubleArray(), new double[scatter.length]));
    }

    @Override
    public List<Tensor> state() {
        return shape.isUnset() ? List.of() : centre.state(shape.wrap(scatter));
    }

    @Override
    public void merge(List<Tensor> state) {
        admit(state.get(0));
        double[] more = state.get(0).toDoubleArray();
        Arrays.setAll(scatter, i -> scatter[i] + more[i]);
        widen(centre.merge(state));
    }

    @Override
    public @Nullable Tensor result() {
        double freedom = centre.freedom(correction);
        return shape.isUnset()
                ? null
                : shape.wrap(Arrays.stream(scatter).map(sum -> sum / freedom).toArray());
    }

    private void admit(Tensor tensor) {
        if (shape.isUnset()) {
            scatter = new double[(int) tensor.shape().count()];
        }
        shape.require(tensor);
    }

    private void widen(Centre.Gap gap) {
        double[] distance = gap.distance();
        for (int i = 0; i < scatter.length; i++) {
            scatter[i] += gap.weight() * distance[i] * distance[i];
        }
    }
}
