package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.Views;
import io.sparktensor.format.ExactCast;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.ReadOptions;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.rows.Keys;
import io.sparktensor.spark.io.rows.RowSegment;
import io.sparktensor.spark.io.rows.Slab;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adjacent chunks of a file, read as rows of one shape: one column as it is, or several side by side.
 *
 * @param rows those that remain after any are dropped
 */
record ColumnarSegment(ColumnarFile source, List<ColumnarFile.Chunk> chunks, Layout layout, long rows)
        implements RowSegment {
    /**
     * How columns make a row.
     *
     * @param shapes of one row of each column
     * @param key a column, or -1
     */
    record Layout(List<Integer> columns, List<Shape> shapes, int key, DType dtype, Shape row, ReadOptions options)
            implements Serializable {
        List<Integer> opened() {
            return Stream.concat(columns.stream(), key < 0 ? Stream.empty() : Stream.of(key))
                    .distinct()
                    .toList();
        }
    }

    @Override
    public SourceFile file() {
        return source.file();
    }

    @Override
    public Reader open() {
        return new SlabReader();
    }

    @Override
    public boolean skipsCheaply() {
        return !layout.options().dropMissing
                && chunks.stream()
                        .allMatch(chunk -> IntStream.range(0, layout.columns().size())
                                .allMatch(index -> source.skipsCheaply(
                                        chunk,
                                        layout.columns().get(index),
                                        layout.shapes().get(index))));
    }

    @Override
    public RowSegment forKeys() {
        Layout none = new Layout(List.of(), List.of(), layout.key(), layout.dtype(), Shape.of(0), layout.options());
        return layout.options().dropMissing ? this : new ColumnarSegment(source, chunks, none, rows);
    }

    @Override
    public RowSegment forValues() {
        return new ColumnarSegment(
                source,
                chunks,
                new Layout(layout.columns(), layout.shapes(), -1, layout.dtype(), layout.row(), layout.options()),
                rows);
    }

    /** Returns this segment with the number of rows that reading it gives. */
    ColumnarSegment counted() {
        return file().guarded(() -> {
            long count = 0;
            try (Reader reader = open()) {
                for (Slab slab = reader.next(); slab != null; slab = reader.next()) {
                    count += slab.rows();
                }
            }
            return new ColumnarSegment(source, chunks, layout, count);
        });
    }

    private final class SlabReader implements Reader {
        private final Iterator<ColumnarFile.Chunk> pending = chunks.iterator();
        private final Map<Integer, ColumnCursor> cursors = new HashMap<>();
        private ColumnarFile.@Nullable OpenChunk open;
        private long left;
        private long unwanted;

        @Override
        public void skip(long count) {
            unwanted = count;
        }

        @Override
        public @Nullable Slab next() throws IOException {
            return next(Slab.rowsOf(layout.row()));
        }

        @Override
        public @Nullable Slab next(int wanted) throws IOException {
            if (left == 0 && !ColumnarFile.decoding(source.formatName(), this::advance)) {
                return null;
            }
            return ColumnarFile.decoding(source.formatName(), () -> {
                int count = (int) Math.min(left, wanted);
                left -= count;
                BitSet missing = layout.options().dropMissing ? new BitSet() : null;
                Slab slab = new Slab(values(count, missing), layout.key() < 0 ? null : keys(count));
                return missing == null
                        ? slab
                        : slab.select(IntStream.range(0, count)
                                .filter(row -> !missing.get(row))
                                .toArray());
            });
        }

        @Override
        public void close() throws IOException {
            ColumnarFile.OpenChunk last = open;
            open = null;
            cursors.clear();
            if (last != null) {
                last.close();
            }
        }

        private boolean advance() throws IOException {
            close();
            while (pending.hasNext()) {
                ColumnarFile.Chunk chunk = pending.next();
                if (unwanted < chunk.rows()) {
                    ColumnarFile.OpenChunk opened = source.open(chunk, layout.opened());
                    open = opened;
                    layout.opened().forEach(column -> cursors.put(column, opened.cursor(column)));
                    cursors.values().forEach(cursor -> cursor.skip(unwanted));
                    left = chunk.rows() - unwanted;
                    unwanted = 0;
                    return true;
                }
                unwanted -= chunk.rows();
            }
            return false;
        }

        private Tensor values(int count, @Nullable BitSet missing) {
            Shape shape = Shape.of(count).append(layout.row().toArray());
            if (layout.columns().size() == 1) {
                return Views.reshape(column(0, count, missing), shape);
            }
            Tensor matrix = Storage.allocate(layout.dtype(), shape);
            long start = 0;
            for (int index = 0; index < layout.columns().size(); index++) {
                long width = layout.shapes().get(index).count();
                Storage.copy(
                        Views.reshape(column(index, count, missing), Shape.of(count, width)),
                        Views.slice(matrix, 1, start, width, 1));
                start += width;
            }
            return matrix;
        }

        private Tensor column(int index, int count, @Nullable BitSet missing) {
            ColumnCursor cursor =
                    Objects.requireNonNull(cursors.get(layout.columns().get(index)));
            Tensor rows = cursor.next(count, layout.shapes().get(index), missing);
            try {
                return ExactCast.to(layout.dtype(), rows, layout.options().dtype != null);
            } catch (TensorException e) {
                throw e.at("column " + ColumnChoice.quoted(cursor.column.name()));
            }
        }

        private Keys keys(int count) {
            ColumnCursor cursor = Objects.requireNonNull(cursors.get(layout.key()));
            return cursor.nextKeys(count);
        }
    }
}
