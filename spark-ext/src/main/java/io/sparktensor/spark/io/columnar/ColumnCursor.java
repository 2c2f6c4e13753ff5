package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.ColumnChoice;
import java.util.BitSet;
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

    abstract byte @Nullable [] readKey();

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

    public final byte[] nextKey() {
        byte[] key = readKey();
        if (key == null) {
            throw Kind.ARGUMENT.error("%s: the key is null", place(row));
        }
        row++;
        return key;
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
            Tensor tensor = nextComplete();
            if (tensor == null) {
                nulls.set(index);
            } else if (tensor.shape().equals(shape)) {
                System.arraycopy(Storage.array(Storage.dense(tensor)), 0, Storage.array(rows), index * width, width);
            } else {
                throw Kind.SHAPE.error(
                        "%s: it has shape %s, but the first row has %s", place(row - 1), tensor.shape(), shape);
            }
        }
        return rows;
    }

    private String place(long number) {
        return "column " + ColumnChoice.quoted(column.name()) + ", row " + number;
    }
}
