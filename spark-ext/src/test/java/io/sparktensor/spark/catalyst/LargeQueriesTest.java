package io.sparktensor.spark.catalyst;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorFunctions;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A plan, and its text, grow as the query does. */
class LargeQueriesTest {
    private final SparkSession spark = Queries.session();

    @Test
    void fortyLayersThatShareTheirInput() {
        residualLayers(40);
    }

    @Tag("long")
    @Test
    void twoHundredLayersAndAThousandProducts() {
        residualLayers(200);
        products(1000);
    }

    @Test
    void productsShareOneOperator() {
        products(30);
    }

    private void residualLayers(int layers) {
        Tensor weights = Tensor.of(new double[] {0, 0.5, -0.25, 0}, 2, 2);
        Column w = TensorFunctions.constant(weights);
        Column v = functions.col("v");
        Dataset<Row> rows =
                spark.range(0, 4, 1, 1).selectExpr("array(double(id), 1D) AS v").localCheckpoint();
        Tensor wanted = Tensor.of(new double[] {3, 1});
        for (int layer = 0; layer < layers; layer++) {
            rows = rows.select(TensorFunctions.add(v, TensorFunctions.tanh(TensorFunctions.matmul(v, w)))
                    .as("v"));
            wanted = wanted.add(wanted.matmul(weights).tanh());
        }
        rows = rows.where("size(v) = 2");
        assertThat(rows.collectAsList().get(3).<Double>getList(0).stream()
                        .mapToDouble(value -> value)
                        .toArray())
                .containsExactly(wanted.toDoubleArray(), within(1e-9));
        assertThat(Queries.plan(rows)).hasSizeLessThan(300 * layers);
    }

    private void products(int count) {
        Dataset<Row> query = spark.range(0, 4, 1, 1)
                .selectExpr("array(double(id), 1D) AS v")
                .localCheckpoint()
                .select(IntStream.range(0, count)
                        .mapToObj(i -> TensorFunctions.matmul(functions.col("v"), Tensor.of(new double[] {i, 1}))
                                .as("c" + i))
                        .toArray(Column[]::new));
        Row last = query.collectAsList().get(3);
        assertThat(IntStream.range(0, count)).allMatch(i -> last.getDouble(i) == 3.0 * i + 1);
        assertThat(Queries.plan(query).lines()).hasSize(3);
    }
}
