package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A number does not change on its way into a tensor. */
class ExactNumbersTest {
    private final SparkSession spark = TestSessions.local();

    @Test
    void fullRefusesWhatItsDtypeCannotHold() {
        Shape one = Shape.of(1);
        assertThatThrownBy(() -> Tensors.full(spark, DType.INT8, one, 300))
                .hasMessageContaining("300 does not fit int8");
        assertThatThrownBy(() -> Tensors.full(spark, DType.INT64, one, 0.5)).hasMessageContaining("does not fit");
        assertThatThrownBy(() -> Tensors.full(spark, DType.FLOAT32, one, 16777217))
                .hasMessageContaining("does not fit");
        assertThatThrownBy(() -> Tensors.full(spark, DType.FLOAT32, one, 1e40)).hasMessageContaining("does not fit");
        assertThat(Tensors.full(spark, DType.FLOAT32, one, 0.1).collect()).isEqualTo(Tensor.of(new float[] {0.1f}));
    }

    @Test
    void aDecimalKeepsItsWholePart(@TempDir Path folder) {
        Dataset<Row> rows = spark.sql("SELECT 1 AS id, array(CAST(9007199254740993 AS DECIMAL(20, 0))) AS x");
        String path = folder.resolve("t").toString();
        rows.write().parquet(path);
        assertThatThrownBy(() -> Tensors.fromColumn(rows, "id", "x").collect())
                .hasMessageContaining("9007199254740993 would change");
        assertThatThrownBy(() -> TensorReader.on(spark).columns("x").read(path).collect())
                .hasMessageContaining("9007199254740993 would change");
    }
}
