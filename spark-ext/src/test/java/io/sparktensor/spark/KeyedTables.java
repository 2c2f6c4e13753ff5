package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Keyed tensors for tests, and their rows by key. */
final class KeyedTables {
    private KeyedTables() {}

    /** Returns a table of the given keys, in that order, and the rows of a float64 matrix. */
    static Dataset<Row> table(SparkSession spark, List<?> keys, Tensor matrix) {
        StructType schema = new StructType()
                .add("id", keys.get(0) instanceof String ? DataTypes.StringType : DataTypes.LongType)
                .add("v", DataTypes.createArrayType(DataTypes.DoubleType));
        return spark.createDataFrame(
                IntStream.range(0, keys.size())
                        .mapToObj(row -> RowFactory.create(
                                keys.get(row), matrix.narrow(0, row, 1).toDoubleArray()))
                        .toList(),
                schema);
    }

    static DistributedTensor keyed(SparkSession spark, List<?> keys, Tensor matrix, long... blockSizes) {
        return Tensors.fromColumn(table(spark, keys, matrix), "id", "v", blockSizes);
    }

    /** Returns the keys of the rows in their order, as {@code toColumn} gives them. */
    static List<Object> keysOf(DistributedTensor tensor) {
        List<Row> rows = new ArrayList<>(tensor.keys("id").collectAsList());
        rows.sort(Comparator.comparingLong(row -> row.getLong(0)));
        assertThat(rows).hasSize((int) tensor.shape().size(0));
        return rows.stream().map(row -> row.get(1)).toList();
    }

    /** Returns the ids of the RDDs that Spark has marked as cached. */
    static Set<Integer> marked(SparkSession spark) {
        return Set.copyOf(JavaSparkContext.fromSparkContext(spark.sparkContext())
                .getPersistentRDDs()
                .keySet());
    }
}
