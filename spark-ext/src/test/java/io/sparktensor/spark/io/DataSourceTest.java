package io.sparktensor.spark.io;

import static io.sparktensor.arrow.SampleTensors.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code format("tensor")}. */
class DataSourceTest {
    private final SparkSession spark = TestSessions.local();

    @TempDir
    Path folder;

    private String path(String name) {
        return folder.resolve(name).toString();
    }

    private static List<String> json(Dataset<Row> rows) {
        return rows.toJSON().collectAsList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "parquet", "tensor", "csv"})
    void aFileIsNumberedRows(String extension) {
        TensorWriter.on(spark).write(Tensors.distribute(spark, counting(DType.INT64, 3, 2), 1), path("a." + extension));
        assertThat(json(spark.read().format("tensor").load(path("a." + extension))))
                .containsExactly(
                        "{\"row\":0,\"tensor\":[0,1]}", "{\"row\":1,\"tensor\":[2,3]}", "{\"row\":2,\"tensor\":[4,5]}");
    }

    @Test
    void nullAndUnevenRowsSurviveParquet() {
        spark.sql("VALUES ('a', array(1, 2)), ('b', null), ('c', array(3)) AS t(id, x)")
                .write()
                .parquet(path("p"));
        assertThat(json(spark.read().format("tensor").option("key", "id").load(path("p"))))
                .containsExactly(
                        "{\"row\":0,\"id\":\"a\",\"tensor\":[1,2]}",
                        "{\"row\":1,\"id\":\"b\"}",
                        "{\"row\":2,\"id\":\"c\",\"tensor\":[3]}");
        assertThatThrownBy(() -> Tensors.read(spark, path("p")).collect()).hasMessageContaining("column 'x', row");
    }

    @Test
    void aWriteOrdersRowsAndKeepsShapeAndNames() {
        Tensor images = counting(DType.UINT8, 5, 2, 3).withNames("row", "h", "w");
        Tensors.distribute(spark, images)
                .toColumn("row", "tensor")
                .repartition(3)
                .write()
                .format("tensor")
                .option("block", "2")
                .save(path("store"));
        assertThat(Tensors.read(spark, path("store")).blockSizes(0)).containsExactly(2, 2, 1);
        spark.read()
                .format("tensor")
                .load(path("store"))
                .write()
                .format("tensor")
                .save(path("a.arrow"));
        assertThat(Tensors.read(spark, path("a.arrow")).collect()).isEqualTo(images);
    }

    @Test
    void withoutAKeyAFaultyRowIsNamedByItsPlace() {
        DataFrameWriter<?> writer =
                spark.range(0, 6, 1, 2).selectExpr("nullif(id, 4) AS x").write();
        assertThatThrownBy(() -> writer.format("tensor").save(path("a.npy")))
                .hasMessageContaining("row 1 of partition 1: the value is null");
    }

    @Test
    void saveModes() {
        String path = path("a.csv");
        spark.sql("VALUES ('k', 1.5d) AS t(id, x)")
                .write()
                .format("tensor")
                .option("key", "id")
                .save(path);
        DataFrameWriter<Long> second = spark.range(2).write().format("tensor");
        assertThatThrownBy(() -> second.save(path)).hasMessageContaining("it exists");
        assertThatThrownBy(() -> second.mode("append").save(path)).hasMessageContaining("cannot be appended");
        second.mode("ignore").save(path);
        assertThat(Path.of(path)).hasContent("id,c0\nk,1.5\n");
        second.mode("overwrite").save(path);
        assertThat(Path.of(path)).hasContent("0\n1\n");
    }
}
