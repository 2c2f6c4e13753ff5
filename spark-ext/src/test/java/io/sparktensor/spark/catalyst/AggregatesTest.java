package io.sparktensor.spark.catalyst;

import static io.sparktensor.spark.catalyst.Queries.error;
import static io.sparktensor.spark.catalyst.Queries.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorFunctions;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.math3.util.MathArrays;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AggregatesTest {
    private static final int ROWS = 3000;
    private static final int WIDTH = 90;

    private final SparkSession spark = Queries.session();

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void eachAgreesWithTheOperatorsOnTheWholeMatrix(int partitions) {
        Random random = new Random(partitions);
        Tensor x = Tensor.of(random.doubles(ROWS * WIDTH).toArray(), ROWS, WIDTH);
        Tensor y = Tensor.of(random.doubles(ROWS).toArray(), ROWS, 1);
        Row got = spark.range(0, ROWS, 1, partitions)
                .select(
                        functions.col("id"),
                        TensorFunctions.reshape(
                                        TensorFunctions.indexSelect(
                                                TensorFunctions.constant(x), 0, functions.col("id")),
                                        WIDTH)
                                .as("x"),
                        TensorFunctions.take(TensorFunctions.constant(y), functions.col("id"))
                                .as("y"))
                .selectExpr(Stream.of(
                                "sum_agg(x)",
                                "mean_agg(x)",
                                "var_agg(x)",
                                "min_agg(x)",
                                "max_agg(x)",
                                "gram_agg(x)",
                                "cov_agg(x)",
                                "qr_agg(x)",
                                "lstsq_agg(x, y)",
                                "stack_agg(x, id)")
                        .map(call -> "tensor_data(tensor_" + call + ")")
                        .toArray(String[]::new))
                .head();
        Tensor centred = x.sub(x.mean(0));
        List<Tensor> wanted = List.of(
                x.sum(0),
                x.mean(0),
                (Tensor) x.call("var", x, 0).get(0),
                x.amin(0),
                x.amax(0),
                x.transpose(0, 1).matmul(x),
                centred.transpose(0, 1).matmul(centred).div(ROWS - 1),
                (Tensor) x.call("qr", x).get(1),
                (Tensor) x.call("linalg_lstsq", x, y).get(0),
                x);
        for (int i = 0; i < wanted.size(); i++) {
            double[] values =
                    got.<Double>getList(i).stream().mapToDouble(value -> value).toArray();
            assertThat(MathArrays.distanceInf(values, wanted.get(i).toDoubleArray()))
                    .as(got.schema().apply(i).name())
                    .isLessThanOrEqualTo(1e-10);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            tensor_var_agg(array(1e9 + id)); [1.0]
            tensor_cov_agg(array(1e9 + id)); [[1.0]]
            tensor_sum_agg(array(element_at(array(1e17, 1D, -1e17), int(id)))); [1.0]
            tensor_sum_agg(if(id = 2, null, array(id))); [4]
            tensor_max_agg(array(if(id = 2, double('NaN'), id))); [NaN]
            tensor_mean_agg(array(id)) FILTER (WHERE id > 5); null
            tensor_sum_agg(DISTINCT array(id % 2)); [1]
            tensor_stack_agg(array(id), -id); [[3], [2], [1]]
            tensor_round(tensor_mul(tensor_lstsq_agg(array(id, id), 2 * id), 1e9)); [1.0E9, 1.0E9]
            tensor_round(tensor_lstsq_agg(id, if(id = 3, 0, 1 + 2 * id), if(id = 3, 0, 1), intercept => true)); [1.0, 2.0]
            tensor_round(tensor_mul(tensor_lstsq_agg(id, id, ridge => 14), 1e6)); [500000.0]
            tensor_topk_agg(id % 2, string(id), 2); [{1, 1}, {1, 3}]
            tensor_topk_agg(if(id = 2, null, 9007199254740992 + id), id, 5, false); [{9007199254740993, 1}, {9007199254740995, 3}]
            tensor_topk_agg(if(id = 2, float('NaN'), float(id)), array(id), 2); [{NaN, [2]}, {3.0, [3]}]
            """)
    void threeRowsInFourPartitionsGive(String call, String value) {
        assertThat(lines(spark, "SELECT " + call + " FROM range(1, 4, 1, 4)")).containsExactly(value);
    }

    @Test
    void theBestOfManyGroupsAreThoseOfAWindow() {
        spark.range(0, 5000, 1, 3)
                .selectExpr("id", "id % 200 AS g", "hash(id) % 10 AS score")
                .createOrReplaceTempView("t");
        Dataset<Row> best = spark.sql(
                "SELECT g, inline(top) FROM (SELECT g, tensor_topk_agg(score, id, 3) AS top FROM t GROUP BY g)");
        assertThat(Queries.plan(best)).contains("partial_tensor_topk_agg");
        assertThat(lines(best)).hasSize(600).containsExactlyInAnyOrderElementsOf(lines(spark, """
                SELECT g, score, id FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY score DESC, id) AS place FROM t)
                WHERE place <= 3"""));
    }

    @Test
    void anAggregateRunsOverAWindow() {
        assertThat(lines(
                        spark, "SELECT tensor_sum_agg(array(id)) OVER (PARTITION BY id > 9 ORDER BY id) FROM range(4)"))
                .containsExactly("[0]", "[1]", "[3]", "[6]");
    }

    @Test
    void rowsOfDifferentShapesAreRefused() {
        assertThat(error(() -> lines(spark, "SELECT tensor_sum_agg(sequence(0, id)) FROM range(0, 2, 1, 1)")))
                .hasMessage("tensor_sum_agg: t has shape [1] in one row and shape [2] in another");
    }

    @Test
    void aRowWithANullWeightIsSkipped() {
        assertThat(spark.sql(
                                "SELECT tensor_lstsq_agg(array(1D), y, w)[0] FROM VALUES (1D, 1D), (5D, 3D), (99D, null) AS t(y, w)")
                        .head()
                        .getDouble(0))
                .isCloseTo(4, within(1e-14));
    }
}
