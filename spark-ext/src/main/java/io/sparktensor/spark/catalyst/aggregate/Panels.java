package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import java.util.Arrays;
import java.util.function.Consumer;

/** Gathers the rows of a tall matrix into float64 panels, which are worth a call of BLAS. */
final class Panels {
    /** About a second-level cache. A panel is also at least square, so that merging it costs no more than it did. */
    private static final int PANEL_ELEMENTS = 1 << 17;

    private final Consumer<Tensor> consumer;
    private int width = -1;
    private double[] values = {};
    private int rows;

    /** The consumer gets dense matrices, which it may overwrite and must not keep. */
    Panels(Consumer<Tensor> consumer) {
        this.consumer = consumer;
    }

    /** Returns the length of a row, or -1 before the first. */
    int width() {
        return width;
    }

    void requireWidth(long columns) {
        if (width < 0) {
            width = ValueLimit.require(Shape.of(columns, columns)).intSize(0);
        } else if (width != columns) {
            throw Kind.SHAPE.error("t has rows of shape [%d] in one row and of shape [%d] in another", width, columns);
        }
    }

    /** Adds a dense vector as one row, or the rows of a dense matrix. */
    void add(Tensor tensor) {
        Shape shape = tensor.shape();
        if (shape.rank() > 2) {
            throw Kind.SHAPE.error("t must be a vector, or a matrix of rows, not of shape %s", shape);
        }
        requireWidth(shape.rank() == 0 ? 1 : shape.size(-1));
        int panelRows = Math.max(width, PANEL_ELEMENTS / Math.max(1, width));
        for (int row = 0; row < (shape.rank() == 2 ? shape.size(0) : 1); row++) {
            // Growing on demand keeps many small groups small.
            if (values.length < (rows + 1) * width) {
                values = Arrays.copyOf(values, Math.min(panelRows, 2 * rows + 1) * width);
            }
            Conversions.toDoubles(tensor.dtype(), Storage.array(tensor), row * width, 1, values, rows * width, width);
            if (++rows == panelRows) {
                flush();
            }
        }
    }

    /** Hands over the rows that wait. */
    void flush() {
        if (rows > 0) {
            consumer.accept(Storage.wrap(DType.FLOAT64, Shape.of(rows, width), values));
            rows = 0;
        }
    }
}
