package io.sparktensor.arrow;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Copies tensors to and from Arrow vectors and record batches.
 *
 * <pre>{@code
 * try (BufferAllocator allocator = new RootAllocator();
 *         VectorSchemaRoot batch = TensorVectors.toBatch(images, allocator)) {   // one row for each image
 *     Tensor first = TensorVectors.get(batch.getVector(0), 0);
 *     Tensor all = TensorVectors.toTensor(batch);
 * }
 * }</pre>
 *
 * <p>The caller closes what it is given. Tensors never refer to Arrow's memory, so they outlive the vectors. Besides
 * the two {@linkplain TensorType tensor types}, columns of numbers, of bools and of nested lists of them are read.
 */
public final class TensorVectors {
    private TensorVectors() {}

    /** Returns a batch with the one column of {@link #toVector(String, Tensor, BufferAllocator)}, named "tensor". */
    public static VectorSchemaRoot toBatch(Tensor tensor, BufferAllocator allocator) {
        return VectorSchemaRoot.of(toVector(RowField.COLUMN, tensor, allocator));
    }

    /** Returns an {@code arrow.fixed_shape_tensor} column whose rows are the tensor's first axis. */
    public static FieldVector toVector(String name, Tensor tensor, BufferAllocator allocator) {
        return VectorWriter.whole(
                RowField.fixedShape(name, tensor.dtype(), tensor.shape(), tensor.names()), tensor, allocator);
    }

    /** Returns a column of a tensor type with one row for each tensor, or null, of a list. */
    public static FieldVector toVector(
            String name, TensorType type, List<? extends @Nullable Tensor> rows, BufferAllocator allocator) {
        return VectorWriter.rows(name, type, rows, allocator);
    }

    /** Returns the only column of a batch, as {@link #toTensor(FieldVector)} does. */
    public static Tensor toTensor(VectorSchemaRoot batch) {
        if (batch.getFieldVectors().size() != 1) {
            throw Kind.SHAPE.error(
                    "toTensor: the batch has %d columns; pass the one that holds the tensor",
                    batch.getFieldVectors().size());
        }
        return toTensor(batch.getVector(0));
    }

    /** Returns all rows of a column, stacked along a new first axis. They must have one shape, and no nulls. */
    public static Tensor toTensor(FieldVector column) {
        try {
            Tensor stacked = VectorReader.stack(
                    column, TensorType.of(column.getField()).orElse(null), 0, column.getValueCount());
            Shape rows = stacked.shape();
            Shape shape = RowField.shape(
                    column.getField().getMetadata(),
                    rows.size(0),
                    rows.range(1, rows.rank()).toArray());
            List<String> names =
                    TensorType.of(column.getField()).map(TensorType::names).orElse(List.of());
            return Views.reshape(stacked, shape)
                    .withNames(RowField.names(column.getField().getMetadata(), names));
        } catch (TensorException e) {
            for (int row = 0; row < column.getValueCount(); row++) {
                if (get(column, row) == null) {
                    throw Kind.ARGUMENT.error("column '%s', row %d: it is null", column.getName(), row);
                }
            }
            throw e.at("column '" + column.getName() + "'");
        }
    }

    /** Returns the tensor in one row of a column, or null for a null row. */
    public static @Nullable Tensor get(FieldVector column, int row) {
        if (row < 0 || row >= column.getValueCount()) {
            throw Kind.INDEX.error("get: row %d is out of range for %d rows", row, column.getValueCount());
        }
        try {
            return VectorReader.row(column, TensorType.of(column.getField()).orElse(null), row);
        } catch (TensorException e) {
            throw e.at("column '" + column.getName() + "', row " + row);
        }
    }
}
