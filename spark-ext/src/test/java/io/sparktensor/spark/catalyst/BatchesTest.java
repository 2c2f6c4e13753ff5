package io.sparktensor.spark.catalyst;

import static io.sparktensor.spark.catalyst.Queries.error;
import static io.sparktensor.spark.catalyst.Queries.lines;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorFunctions;
import io.sparktensor.spark.TestSessions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ExplainMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchesTest {
    private static final String SWAP = "array(array(0D, 1D), array(1D, 0D))";

    /** Between them they use every primitive, with and without a constant on either side. Integers keep them exact. */
    private static final List<String> CALLS = List.of(
            "tensor_sum(tensor_where(tensor_gt(m, v), tensor_addcmul(m, v, v), id), 0)",
            "tensor_softmax(tensor_transpose(m, 0, 1), 1)",
            "tensor_expand(v, array(2, 2, -1))",
            "tensor_flatten(tensor_slice(tensor_permute(m, array(1, 0)), 0, 1))",
            "tensor_cat(struct(v, array(7D)))",
            "tensor_cumsum(tensor_stack(array(m, m), 1), 2)",
            "tensor_sort(m, 0, true)",
            "tensor_argmax(m, 1)",
            "tensor_gather(m, 0, array(i))",
            "tensor_gather(" + SWAP + ", 1, array(i, i))",
            "tensor_index_select(m, 0, array(1, 1, 0))",
            "tensor_index_select(m, 1, i)",
            "tensor_index_select(" + SWAP + ", 0, i)",
            "tensor_index_select(" + SWAP + ", 1, i)",
            "tensor_index_add(m, 0, i, m)",
            "tensor_masked_select(v, tensor_gt(v, 0))",
            "tensor_histc(v, 3, -5, 5)",
            "tensor_histogram(v, 2)",
            "tensor_histogram(v, array(-9D, 0D, 9D))",
            "tensor_matmul(m, v)",
            "tensor_matmul(" + SWAP + ", m)",
            "tensor_matmul(tensor_transpose(m, 0, 1), " + SWAP + ")",
            "tensor_qr(m)",
            "tensor_cross_entropy_loss(m, tensor_to(i, 'int64'))",
            "tensor_shuffle(v, 3)",
            "tensor_pow(v, id % 3)",
            "tensor_tril(m, id % 2)",
            "tensor_sum(tensor(m, names => array('r', 'c')), 'r')",
            "try_tensor_fmod(i, i)",
            "try_tensor_dot(v, array(1D, 2D))");

    private final SparkSession spark = Queries.session();

    @Test
    void rowsInBatchesAndUnfusedRowsGiveWhatFusedRowsGive() {
        // Rows of two shapes, with nulls between them.
        String vector = "transform(sequence(0, 1 + int(id %% 3 = 0)), k -> double(hash(id, k, %d) %% 5))";
        Dataset<Row> rows = spark.range(0, 40, 1, 2)
                .selectExpr(
                        "id",
                        "if(id % 7 = 6, null, " + vector.formatted(0) + ") AS v",
                        "array(" + vector.formatted(1) + ", " + vector.formatted(2) + ") AS m",
                        "array(pmod(hash(id), 2), pmod(hash(-id), 2)) AS i")
                .localCheckpoint();
        String[] calls = CALLS.toArray(String[]::new);
        spark.conf().set(Batching.MODE, "never");
        List<Row> fused = rows.selectExpr(calls).collectAsList();

        spark.conf().set(Batching.MODE, "always");
        spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", "12");
        assertSame(rows.selectExpr(calls).collectAsList(), fused);
        // All but those whose lowering or result's shape depends on the values, or that meet faulty rows.
        Dataset<Row> regular = rows.selectExpr(CALLS.stream()
                .filter(call -> Stream.of("masked_select", "histogram(v", "tensor_pow", "try_", "shuffle")
                        .noneMatch(call::contains))
                .toArray(String[]::new));
        regular.collectAsList();
        assertThat(operators(regular).map(node -> count(node, "numRowsAlone"))).containsExactly(0L);

        spark.conf().set(Batching.MODE, "never");
        spark.conf().set("spark.sql.optimizer.excludedRules", FuseTensorCalls.class.getName());
        assertThat(Queries.plan(rows.selectExpr(calls))).doesNotContain("tensor_fused");
        assertSame(rows.selectExpr(calls).collectAsList(), fused);
    }

    @Test
    void aProductWithAConstantRunsOnceForEachBatch() {
        Tensor weights = Tensor.fromFunction(DType.FLOAT32, Shape.of(100, 100), at -> (at[0] + 2 * at[1]) % 7);
        spark.conf().set("spark.sql.execution.arrow.maxRecordsPerBatch", "100");
        Dataset<Row> query = spark.range(0, 250, 1, 1)
                .select(TensorFunctions.matmul(functions.expr("array_repeat(float(id), 100)"), weights));
        List<Row> rows = query.collectAsList();
        for (int id = 0; id < 250; id += 83) {
            assertThat(rows.get(id).<Float>getList(0).stream()
                            .mapToDouble(value -> value)
                            .toArray())
                    .isEqualTo(weights.sum(0).mul(id).toDoubleArray());
        }
        SparkPlan batch = operators(query).findFirst().orElseThrow();
        assertThat(count(batch, "numBatches")).isEqualTo(3);
        assertThat(count(batch, "numRowsAlone")).isZero();
        assertThat(query.queryExecution().toString())
                .contains("tensor_constant(float32 [100, 100])")
                .hasSizeLessThan(3000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            SELECT sum(tensor_sum(%s)) FROM t WHERE size(v) = 2; 10.0
            SELECT id FROM t WHERE size(v) = 2 AND %s[0] > 3; 3
            SELECT %s FROM t LIMIT 1; [2.0, 1.0]
            SELECT id FROM t WHERE size(v) = 2 ORDER BY %s[0] DESC LIMIT 1; 3
            SELECT sum(tensor_sum(%s)) FILTER (WHERE size(v) = 2) FROM t; 10.0
            SELECT max(CASE WHEN size(v) = 2 THEN %s END) FROM t; [4.0, 3.0]
            SELECT count(*) FROM t WHERE size(v) != 2 OR %s[0] > 3; 2
            SELECT count(try_%s) FROM t; 2
            SELECT sum(if(id = 1, 1D, null) * tensor_sum(%s)) FROM t; 3.0
            SELECT count(*) FROM t WHERE if(id = 1, 1D, null) * tensor_sum(%s) > 0; 1
            SELECT %s FROM (SELECT array(v[0], v[1]) AS v FROM t) LIMIT 1; [2.0, 1.0]
            SELECT %s FROM t WHERE v[1] > 0 LIMIT 1; [2.0, 1.0]
            SELECT first(%s) FROM t; [2.0, 1.0]
            """)
    void aRowThatAQueryPassesOverCannotFailIt(String sql, String value) {
        raggedTable();
        assertThat(lines(spark, sql.formatted("tensor_matmul(v, " + SWAP + ")")))
                .containsExactly(value);
    }

    @Test
    void aFaultyRowFailsAsItWouldAlone() {
        raggedTable();
        assertThat(error(() -> lines(spark, "SELECT tensor_matmul(v, " + SWAP + ") FROM t")))
                .hasMessage(
                        "tensor_matmul: other of shape [2, 2] must have one row for each column of self of shape [1]");
    }

    @Test
    void batchesShowInExplainAndWorkUnderAdaptiveExecution() {
        Dataset<Row> query = spark.sql("""
                WITH t AS (SELECT id %% 2 AS g, array(double(id), 1D) AS v FROM range(6))
                SELECT g, tensor_sum_agg(tensor_matmul(v, (SELECT %s FROM range(1))))
                FROM t JOIN (SELECT DISTINCT g FROM t WHERE tensor_matmul(v, %<s)[1] > 4) USING (g) GROUP BY g""".formatted(SWAP));
        assertThat(query.queryExecution().explainString(ExplainMode.fromString("formatted")))
                .contains("AdaptiveSparkPlan", "TensorBatch", "Arguments: cpu, tensor_matmul(");
        assertThat(Queries.plan(query).lines().filter(line -> line.contains("TensorBatch")))
                .hasSizeGreaterThan(1);
        assertThat(lines(query)).containsExactly("1 | [3.0, 9.0]");
    }

    @Test
    void theCurrentFileStaysRight(@TempDir Path folder) {
        String path = folder.resolve("t").toString();
        spark.range(0, 4, 1, 4).selectExpr("array(double(id), 1D) AS v").write().parquet(path);
        Dataset<Row> rows =
                spark.read().parquet(path).selectExpr("input_file_name()", "tensor_matmul(v, " + SWAP + ")");
        assertThat(rows.collectAsList().stream().map(row -> row.getString(0)).distinct())
                .hasSize(4)
                .doesNotContain("");
    }

    @Test
    void askingForAGpuThatIsMissingIsAnError() {
        spark.conf().set("spark.tensor.backend", "gpu");
        Dataset<Row> query = spark.sql("SELECT tensor_neg(array(id)) FROM range(1)");
        assertThat(Queries.plan(query)).contains("TensorBatch gpu");
        assertThat(error(query::collectAsList)).hasMessageContaining("the gpu back end cannot run");
    }

    @Tag("long")
    @Test
    void constantsAndAggregatesReachExecutorsUnderKryo() {
        Tensor weights = Tensor.fromFunction(DType.FLOAT64, Shape.of(2, 3), at -> at[0] + at[1]);
        Dataset<Row> rows = TestSessions.clusterKryo().range(0, 100, 1, 4).toDF();
        Column product = TensorFunctions.matmul(functions.expr("array(double(id), 1D)"), weights);
        assertThat(lines(rows.select(TensorFunctions.sumAgg(TensorFunctions.add(product, weights.sum(0))))))
                .containsExactly("[200.0, 5450.0, 10700.0]");
    }

    private void raggedTable() {
        spark.sql("SELECT * FROM VALUES (1, array(1D, 2D)), (2, array(9D)), (3, array(3D, 4D)) AS t(id, v)")
                .coalesce(1)
                .localCheckpoint()
                .createOrReplaceTempView("t");
    }

    private static void assertSame(List<Row> got, List<Row> wanted) {
        for (int call = 0; call < CALLS.size(); call++) {
            int column = call;
            assertThat(got.stream().map(row -> String.valueOf(row.get(column))).toList())
                    .as(CALLS.get(call))
                    .isEqualTo(wanted.stream()
                            .map(row -> String.valueOf(row.get(column)))
                            .toList());
        }
    }

    private static Stream<SparkPlan> operators(Dataset<Row> query) {
        return Stream.iterate(
                        query.queryExecution().executedPlan(),
                        node -> node.children().nonEmpty(),
                        node -> node.children().head())
                .filter(TensorBatchExec.class::isInstance);
    }

    private static long count(SparkPlan node, String metric) {
        return node.metrics().apply(metric).value();
    }
}
