package io.sparktensor.spark.io.table;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.rows.ArrivalOrder;
import io.sparktensor.spark.io.rows.KeyOrder;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.StackedRows;
import io.sparktensor.spark.io.rows.SurveyedSlabs;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.SqlInternals;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Stacks the values of a DataFrame's column. */
public final class FromColumn {
    /** Slabs that will be sorted are smaller than blocks, since Spark weighs only every sixteenth that it caches. */
    private static final int SORTED_SLAB_ELEMENTS = 1 << 20;

    private FromColumn() {}

    /** Puts the rows in the order of their keys, or without a key in the table's, and cuts them into blocks. */
    public static StackedRows read(Dataset<?> table, @Nullable Column key, Column column, long... blockSizes) {
        return read(table, key, false, column, blockSizes);
    }

    /** Takes also whether the key only gives the order, and so means nothing in a message. */
    static StackedRows read(Dataset<?> table, @Nullable Column key, boolean hidden, Column column, long... blockSizes) {
        try (SurveyedSlabs slabs = survey(table, key, hidden, column, SORTED_SLAB_ELEMENTS)) {
            return KeyOrder.of(slabs, blockSizes);
        }
    }

    /** Leaves the rows where they are, in the table's order. */
    public static StackedRows readInPlace(Dataset<?> table, Column column) {
        try (SurveyedSlabs slabs = survey(table, null, true, column, Blocking.BLOCK_ELEMENTS)) {
            return ArrivalOrder.of(slabs);
        }
    }

    private static SurveyedSlabs survey(
            Dataset<?> table, @Nullable Column key, boolean hidden, Column column, int slabElements) {
        SparkSession spark = table.sparkSession();
        SparkContext context = Sessions.context(spark).sc();
        Dataset<Row> chosen = key == null ? table.select(column) : table.select(key, column);
        StructField keys = chosen.schema().apply(0);
        StructField values = chosen.schema().apply(key == null ? 0 : 1);
        String step = "column " + ColumnChoice.quoted(values.name());
        Encoding encoding = Encoding.of(values.dataType())
                .orElseThrow(() -> Kind.DTYPE.error(
                        "%s is %s, not a number, %s", step, values.dataType().simpleString(), Encoding.DESCRIPTION));
        KeyType type = key == null
                ? KeyType.place()
                : hidden ? KeyType.placeInFile() : KeyType.of(keys.name(), keys.dataType());
        SlabCopier.Columns columns = new SlabCopier.Columns(step, type, encoding, values.dataType(), slabElements);
        JavaRDD<Parcel> slabs = Actions.described(context, step, () -> slabs(chosen, columns));
        Tensor none = Tensor.zeros(encoding.dtype(), new long[encoding.rank() < 0 ? 2 : encoding.rank() + 1]);
        return new SurveyedSlabs(spark, step, type, slabs, none);
    }

    /** Takes a table whose first column has the keys, if there are some, and whose last has the values. */
    private static JavaRDD<Parcel> slabs(Dataset<Row> table, SlabCopier.Columns columns) {
        int last = table.schema().size() - 1;
        Optional<SqlInternals.Scan> scan =
                BatchColumn.takes(columns.encoding()) ? SqlInternals.scan(table) : Optional.empty();
        if (scan.isEmpty()) {
            return NarrowRdd.over(
                    SqlInternals.rows(table),
                    (partition, inputs) ->
                            new SlabCopier(columns, partition, 0, last).ofRows(inputs.open(0, partition)));
        }
        int keyOrdinal = scan.get().ordinals().get(0);
        int valueOrdinal = scan.get().ordinals().get(last);
        return NarrowRdd.over(
                scan.get().batches(),
                (partition, inputs) -> new SlabCopier(columns, partition, keyOrdinal, valueOrdinal)
                        .ofBatches(inputs.open(0, partition)));
    }
}
