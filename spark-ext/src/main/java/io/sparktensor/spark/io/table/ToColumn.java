package io.sparktensor.spark.io.table;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.io.rows.Bands;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Keys;
import io.sparktensor.spark.io.rows.Slab;
import io.sparktensor.spark.io.rows.TableKeys;
import io.sparktensor.spark.runtime.Iterators;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Makes a DataFrame with a tensor's row keys, or else its row numbers, and its rows. */
public final class ToColumn {
    private ToColumn() {}

    /** Turns a row into Spark's internal value of some type. */
    public interface Writer extends Serializable {
        Object write(Tensor row);
    }

    public static Dataset<Row> write(Blocks tensor, List<String> names, String key, String column) {
        RowEncoding encoding = RowEncoding.of(tensor.dtype(), tensor.shape(), names);
        return write(tensor, key, column, encoding.type(), encoding::write);
    }

    public static Dataset<Row> write(Blocks tensor, String key, String column, DataType type, Writer writer) {
        if (key.equals(column)) {
            throw Kind.ARGUMENT.error("toColumn: the keys and the rows cannot both be named '%s'", key);
        }
        TableKeys keys = TableKeys.of(tensor);
        KeyType keyType = keys == null ? KeyType.integer(key) : keys.type();
        JavaRDD<InternalRow> rows = Bands.slabs(tensor, Bands.of(tensor.grid()), keys)
                .flatMap(band -> {
                    Slab slab = Slab.of(band);
                    Keys own = slab.keys();
                    return Iterators.map(
                            IntStream.range(0, slab.rows()).iterator(),
                            row -> new GenericInternalRow(new Object[] {
                                own == null ? (Object) (band.sender() + row) : keyType.decode(own.get(row)),
                                writer.write(slab.row(row))
                            }));
                });
        StructType schema = new StructType().add(key, keyType.sqlType(), false).add(column, type, false);
        return ((org.apache.spark.sql.classic.SparkSession) tensor.spark())
                .internalCreateDataFrame(rows.rdd(), schema, false);
    }
}
