package io.sparktensor.spark.io.table;

import io.sparktensor.arrow.RowField;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Keys;
import io.sparktensor.spark.io.rows.Slab;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Copies the rows or batches of one partition into slabs. A faulty row of a batch is read as a row, for its message. */
final class SlabCopier {
    /** The first slab starts with so many elements and grows, since many partitions are small. */
    private static final int FIRST_ELEMENTS = 1 << 14;

    private static final int GROWTH = 8;

    /** What is copied. Keys of the family {@code PLACE} come from no column. */
    record Columns(String step, KeyType key, Encoding encoding, DataType valueType, int slabElements)
            implements Serializable {}

    private final Columns columns;
    private final int partition;
    private final int keyOrdinal;
    private final int valueOrdinal;
    private final ReadBuffer buffer = new ReadBuffer();

    private Keys.Builder keys = new Keys.Builder();
    private long rowsInEarlierSlabs;
    private byte[] firstKey = {};
    private String[] names = {};
    private Shape rowShape = Shape.of();
    private int width;
    private int capacity = 1;
    /** Has no rows until the first is read. */
    private Tensor values = Tensor.zeros(DType.BOOL, 0);

    private @Nullable ColumnarBatch batch;
    private int nextInBatch;

    SlabCopier(Columns columns, int partition, int keyOrdinal, int valueOrdinal) {
        this.columns = columns;
        this.partition = partition;
        this.keyOrdinal = keyOrdinal;
        this.valueOrdinal = valueOrdinal;
    }

    Iterator<Parcel> ofRows(Iterator<InternalRow> rows) {
        return slabs(rows::hasNext, () -> add(rows.next()));
    }

    Iterator<Parcel> ofBatches(Iterator<ColumnarBatch> batches) {
        return slabs(() -> findRows(batches), () -> add(Objects.requireNonNull(batch)));
    }

    private Iterator<Parcel> slabs(BooleanSupplier hasRows, Runnable addSome) {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return hasRows.getAsBoolean();
            }

            @Override
            public Parcel next() {
                try {
                    while (keys.count() < capacity && hasRows.getAsBoolean()) {
                        addSome.run();
                    }
                } catch (TensorException e) {
                    throw e.at(columns.step());
                }
                return finishSlab().toParcel(0, 0);
            }
        };
    }

    private boolean findRows(Iterator<ColumnarBatch> batches) {
        while (batch == null || nextInBatch == batch.numRows()) {
            // A source may free or refill a batch as soon as it is asked for more.
            batch = null;
            if (!batches.hasNext()) {
                return false;
            }
            batch = batches.next();
            nextInBatch = 0;
        }
        return true;
    }

    private void add(ColumnarBatch source) {
        int room = Math.min(source.numRows() - nextInBatch, values.shape().intSize(0) - keys.count());
        int copied =
                room == 0 ? 0 : BatchColumn.copy(source.column(valueOrdinal), nextInBatch, room, values, keys.count());
        if (copied == 0) {
            add(source.getRow(nextInBatch++));
        }
        for (int row = 0; row < copied; row++) {
            addKey(source.getRow(nextInBatch++));
        }
    }

    private void add(InternalRow row) {
        int index = keys.count();
        addKey(row);
        Tensor value;
        try {
            if (row.isNullAt(valueOrdinal)) {
                throw Kind.ARGUMENT.error("the value is null; filter such rows out");
            }
            value = columns.encoding().read(row.get(valueOrdinal, columns.valueType()), buffer);
        } catch (TensorException e) {
            throw e.at(columns.key().describe(keys.build().get(index)));
        }
        if (rowsInEarlierSlabs + index == 0) {
            firstKey = keys.build().get(0);
            names = RowField.names(Map.of(), value.names());
            rowShape = value.shape();
            width = (int) rowShape.count();
            capacity = Math.max(1, columns.slabElements() / Math.max(1, width));
        } else if (!rowShape.equals(value.shape())) {
            throw columns.key().mismatch(keys.build().get(index), value.shape(), firstKey, rowShape);
        }
        if (index == values.shape().size(0)) {
            long wanted = Math.max(FIRST_ELEMENTS / Math.max(1, width), GROWTH * (rowsInEarlierSlabs + index) + 1);
            values = resized(index, (int) Math.min(capacity, wanted));
        }
        System.arraycopy(Storage.array(value), 0, Storage.array(values), index * width, width);
    }

    private void addKey(InternalRow row) {
        KeyType type = columns.key();
        if (type.family() == KeyType.Family.PLACE) {
            keys.add(KeyType.placeOf(partition, rowsInEarlierSlabs + keys.count()));
        } else if (row.isNullAt(keyOrdinal)) {
            throw Kind.ARGUMENT.error(
                    "a key in column %s is null; each row needs its own", ColumnChoice.quoted(type.column()));
        } else {
            type.add(row, keyOrdinal, keys);
        }
    }

    private Slab finishSlab() {
        int rows = keys.count();
        Slab slab = new Slab(
                (rows == values.shape().size(0) ? values : resized(rows, rows)).withNames(names), keys.build());
        rowsInEarlierSlabs += rows;
        keys = new Keys.Builder();
        values = resized(0, 0);
        return slab;
    }

    private Tensor resized(int filled, int rows) {
        Tensor resized =
                Storage.allocate(columns.encoding().dtype(), Shape.of(rows).append(rowShape.toArray()));
        if (filled > 0) {
            System.arraycopy(Storage.array(values), 0, Storage.array(resized), 0, filled * width);
        }
        return resized;
    }
}
