package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.RowBlock;
import io.sparktensor.linalg.TallQr;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The R of the rows: each panel is factored, and its R merged with the running one. */
final class StreamedQr implements Accumulator {
    private final DType precision;
    private final Panels panels = new Panels(this::absorb);
    private int targets;
    private @Nullable Tensor factor;

    StreamedQr(DType precision) {
        this.precision = precision;
    }

    /** Refuses NaN and infinities while their place in the row is still known. */
    static double[] finite(String name, Tensor tensor) {
        double[] values = tensor.toDoubleArray();
        for (int i = 0; i < values.length; i++) {
            if (!Double.isFinite(values[i])) {
                throw Kind.ARGUMENT.error(
                        "%s holds %s at %s",
                        name, values[i], Arrays.toString(tensor.shape().coordinates(i)));
            }
        }
        return values;
    }

    @Override
    public void add(@Nullable Object[] arguments) {
        Tensor rows = (Tensor) Objects.requireNonNull(arguments[0]);
        panels.add(Storage.wrap(DType.FLOAT64, rows.shape(), finite("t", rows)));
    }

    /** Adds a row whose last values are right-hand sides. */
    void addRow(double[] row, int rightHandSides) {
        targets = rightHandSides;
        panels.add(Tensor.of(row));
    }

    @Override
    public List<Tensor> state() {
        Tensor r = result();
        return r == null ? List.of() : List.of(r);
    }

    @Override
    public void merge(List<Tensor> state) {
        panels.requireWidth(state.get(0).shape().size(1));
        join(state.get(0));
    }

    @Override
    public @Nullable Tensor result() {
        panels.flush();
        return factor != null || panels.width() < 0 ? factor : Tensor.zeros(DType.FLOAT64, 0, panels.width());
    }

    private void absorb(Tensor panel) {
        join(TallQr.r(RowBlock.of("the rows", panel, 0), targets, precision));
    }

    private void join(Tensor r) {
        factor = factor == null ? r : TallQr.merge(List.of(factor, r));
    }
}
