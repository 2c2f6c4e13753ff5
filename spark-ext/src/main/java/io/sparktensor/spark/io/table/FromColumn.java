package io.sparktensor.spark.io.table;

import io.sparktensor.arrow.RowField;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.rows.ArrivalOrder;
import io.sparktensor.spark.io.rows.KeyOrder;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Keys;
import io.sparktensor.spark.io.rows.Slab;
import io.sparktensor.spark.io.rows.StackedRows;
import io.sparktensor.spark.io.rows.SurveyedSlabs;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Sessions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Stacks the values of a DataFrame's column. */
public record FromColumn(String step, KeyType key, Encoding encoding, DataType valueType) implements Serializable {
    /** Puts the rows in the order of their keys, or without a key in the table's, and cuts them into blocks. */
    public static StackedRows read(Dataset<?> table, @Nullable Column key, Column column, long... blockSizes) {
        try (SurveyedSlabs slabs = survey(table, key, column)) {
            return KeyOrder.of(slabs, blockSizes);
        }
    }

    /** Leaves the rows where they are, in the table's order. */
    public static StackedRows readInPlace(Dataset<?> table, Column column) {
        try (SurveyedSlabs slabs = survey(table, null, column)) {
            return ArrivalOrder.of(slabs);
        }
    }

    private static SurveyedSlabs survey(Dataset<?> table, @Nullable Column key, Column column) {
        SparkSession spark = table.sparkSession();
        SparkContext context = Sessions.context(spark).sc();
        Dataset<Row> chosen = table.select(key == null ? functions.monotonically_increasing_id() : key, column);
        StructField keys = chosen.schema().apply(0);
        StructField values = chosen.schema().apply(1);
        String step = "column " + ColumnChoice.quoted(values.name());
        Encoding encoding = Encoding.of(values.dataType())
                .orElseThrow(() -> Kind.DTYPE.error(
                        "%s is %s, not a number, %s", step, values.dataType().simpleString(), Encoding.DESCRIPTION));
        KeyType type = key == null ? KeyType.place() : KeyType.of(keys.name(), keys.dataType());
        FromColumn reader = new FromColumn(step, type, encoding, values.dataType());
        JavaRDD<InternalRow> rows = Actions.described(
                context, step, () -> chosen.queryExecution().toRdd().toJavaRDD());
        Tensor none = Tensor.zeros(encoding.dtype(), new long[encoding.rank() < 0 ? 2 : encoding.rank() + 1]);
        return new SurveyedSlabs(spark, step, type, rows.mapPartitions(partition -> reader.new Slabs(partition)), none);
    }

    /** The rows of one partition, a slab at a time. */
    private final class Slabs implements Iterator<Parcel> {
        private final Iterator<InternalRow> rows;
        private final ReadBuffer buffer = new ReadBuffer();
        private @Nullable Shape shape;
        private byte[] firstKey = {};

        Slabs(Iterator<InternalRow> rows) {
            this.rows = rows;
        }

        @Override
        public boolean hasNext() {
            return rows.hasNext();
        }

        @Override
        public Parcel next() {
            try {
                return slab().toParcel(0, 0);
            } catch (TensorException e) {
                throw e.at(step);
            }
        }

        private Slab slab() {
            List<byte[]> keys = new ArrayList<>();
            Tensor first = read(keys);
            int capacity = Slab.rowsOf(first.shape());
            int width = (int) first.shape().count();
            Tensor values = Storage.allocate(
                    first.dtype(), Shape.of(capacity).append(first.shape().toArray()));
            for (Tensor row = first; row != null; row = keys.size() < capacity && rows.hasNext() ? read(keys) : null) {
                System.arraycopy(Storage.array(row), 0, Storage.array(values), (keys.size() - 1) * width, width);
            }
            Tensor filled = Storage.dense(Views.slice(values, 0, 0, keys.size(), 1));
            return new Slab(filled.withNames(RowField.names(Map.of(), first.names())), Keys.of(keys));
        }

        /** Returns the next value, which is valid until the one after it is read, and adds its key. */
        private Tensor read(List<byte[]> keys) {
            InternalRow row = rows.next();
            if (row.isNullAt(0)) {
                throw Kind.ARGUMENT.error(
                        "a key in column %s is null; each row needs its own", ColumnChoice.quoted(key.column()));
            }
            byte[] own = key.encode(row.get(0, key.sqlType()));
            keys.add(own);
            Tensor value;
            try {
                if (row.isNullAt(1)) {
                    throw Kind.ARGUMENT.error("the value is null; filter such rows out");
                }
                value = encoding.read(row.get(1, valueType), buffer);
            } catch (TensorException e) {
                throw e.at(key.describe(own));
            }
            if (shape == null) {
                shape = value.shape();
                firstKey = own;
            } else if (!shape.equals(value.shape())) {
                throw key.mismatch(own, value.shape(), firstKey, shape);
            }
            return value;
        }
    }
}
