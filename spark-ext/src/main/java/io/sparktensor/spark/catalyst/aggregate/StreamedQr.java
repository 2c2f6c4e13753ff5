package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.RowBlock;
import io.sparktensor.linalg.TallQr;
import io.sparktensor.linalg.TinyQr;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The R of the rows: each panel is factored, and its R merged with the running one. A state is any matrix that has the
 * same R: the rows themselves, or R if that is smaller.
 */
final class StreamedQr implements Accumulator {
    private final DType precision;
    private final Panel panel = new Panel(this::absorbPanel);
    private int targets;
    private @Nullable Tensor factor;

    StreamedQr(DType precision) {
        this.precision = precision;
    }

    /** Refuses NaN and infinities among the values of a tensor, while their place in the row is still known. */
    static void requireFinite(String name, Shape shape, double[] values, int from, int count) {
        for (int i = 0; i < count; i++) {
            if (!Double.isFinite(values[from + i])) {
                throw Kind.ARGUMENT.error(
                        "%s holds %s at %s", name, values[from + i], Arrays.toString(shape.coordinates(i)));
            }
        }
    }

    @Override
    public void add(@Nullable Object[] arguments, double weight) {
        Tensor rows = (Tensor) Objects.requireNonNull(arguments[0]);
        double[] values = rows.toDoubleArray();
        requireFinite("t", rows.shape(), values, 0, values.length);
        take(rows);
    }

    /** Returns the panel, for rows whose last values are right-hand sides. */
    Panel panelFor(int unknowns, int rightHandSides) {
        targets = rightHandSides;
        panel.requireWidth(unknowns + (long) rightHandSides);
        return panel;
    }

    @Override
    public List<Tensor> state() {
        if (panel.width() < 0) {
            return List.of();
        }
        return List.of(factor == null && panel.rows() <= panel.width() ? panel.matrix() : absorbPanel());
    }

    @Override
    public void merge(List<Tensor> state) {
        take(Storage.dense(state.get(0)));
    }

    @Override
    public @Nullable Tensor result() {
        return panel.width() < 0 ? null : absorbPanel();
    }

    private void take(Tensor rows) {
        int count = panel.admit(rows);
        for (int row = 0; row < count; row++) {
            panel.add(rows, row);
        }
    }

    private Tensor absorbPanel() {
        if (factor == null || panel.rows() > 0) {
            Tensor r = TinyQr.r(panel.matrix())
                    .orElseGet(() -> TallQr.r(RowBlock.of("the rows", panel.matrix(), 0), targets, precision));
            factor = factor == null ? r : TallQr.merge(List.of(factor, r));
            panel.clear();
        }
        return factor;
    }
}
