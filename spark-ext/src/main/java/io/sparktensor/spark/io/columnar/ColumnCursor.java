package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Keys;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads one column of a chunk from its first row on, either as values or as keys. */
public abstract class ColumnCursor {
    final StoredColumn column;
    private long row;

    ColumnCursor(StoredColumn column, long firstRow) {
        this.column = column;
        this.row = firstRow;
    }

    /** Reads a row; a null element is an error of the kind {@code ARGUMENT}, after which reading can go on. */
    abstract @Nullable Tensor readRow();

    /** Reads rows of a column of text, with null for those that are. */
    abstract byte[][] readTexts(int count);

    abstract void pass(long rows);

    /** Reads a row into an array, or tells that it is or holds a null. */
    boolean readInto(Object array, int at, Shape shape) {
        Tensor tensor;
        try {
            tensor = readRow();
        } catch (TensorException e) {
            if (e.kind() == Kind.ARGUMENT) {
                return false;
            }
            throw e;
        }
        if (tensor != null) {
            if (!tensor.shape().equals(shape)) {
                throw mismatch(tensor.shape(), shape);
            }
            System.arraycopy(Storage.array(Storage.dense(tensor)), 0, array, at, (int) shape.count());
        }
        return tensor != null;
    }

    static TensorException mismatch(Shape own, Shape first) {
        return Kind.SHAPE.error("it has shape %s, but the first row has %s", own, first);
    }

    /** Passes rows of a column that its file {@linkplain ColumnarFile#skipsCheaply can skip}. */
    final void skip(long rows) {
        pass(rows);
        row += rows;
    }

    /** Reads rows in bulk, and marks those that are null; or returns null and stays where it is. */
    abstract @Nullable Tensor readRows(int count, Shape shape, BitSet nulls);

    /** Returns the next row, or null if it is null. */
    public final @Nullable Tensor next() {
        try {
            Tensor tensor = readRow();
            row++;
            return tensor;
        } catch (TensorException e) {
            throw e.at(place(row++));
        }
    }

    public final Keys nextKeys(int count) {
        long first = row;
        BitSet nulls = new BitSet();
        if (Objects.requireNonNull(column.key()).family() == KeyType.Family.INTEGER) {
            Tensor numbers = next(count, Shape.of(), nulls);
            requireKeys(first, nulls.nextSetBit(0));
            return Keys.of(numbers.toLongArray());
        }
        List<byte[]> texts = Arrays.asList(readTexts(count));
        row += count;
        requireKeys(first, texts.indexOf(null));
        return Keys.of(texts);
    }

    private void requireKeys(long first, int missing) {
        if (missing >= 0) {
            throw Kind.ARGUMENT.error("%s: the key is null", place(first + missing));
        }
    }

    /** Returns the next rows, which must have one shape. Those with a null are refused, or marked if there is a set. */
    final Tensor next(int count, Shape shape, @Nullable BitSet missing) {
        long first = row;
        BitSet nulls = new BitSet();
        Tensor rows;
        try {
            rows = readRows(count, shape, nulls);
        } catch (TensorException e) {
            throw e.at("column " + ColumnChoice.quoted(column.name()));
        }
        if (rows == null) {
            rows = oneByOne(count, shape, nulls);
        }
        row = first + count;
        if (missing != null) {
            missing.or(nulls);
        } else if (!nulls.isEmpty()) {
            throw Kind.ARGUMENT.error(
                    "%s: it is or holds a null; skip such rows with --drop-missing, or leave the column out with --columns",
                    place(first + nulls.nextSetBit(0)));
        }
        return rows;
    }

    /** Returns the next row, or null if it is or holds a null. */
    final @Nullable Tensor nextComplete() {
        try {
            return next();
        } catch (TensorException e) {
            if (e.kind() == Kind.ARGUMENT) {
                return null;
            }
            throw e;
        }
    }

    private Tensor oneByOne(int count, Shape shape, BitSet nulls) {
        Tensor rows = Storage.allocate(column.requireDtype(), Shape.of(count).append(shape.toArray()));
        int width = (int) shape.count();
        for (int index = 0; index < count; index++) {
            try {
                if (!readInto(Storage.array(rows), index * width, shape)) {
                    nulls.set(index);
                }
            } catch (TensorException e) {
                throw e.at(place(row + index));
            }
        }
        return rows;
    }

    private String place(long number) {
        return "column " + ColumnChoice.quoted(column.name()) + ", row " + number;
    }
}
