package io.sparktensor.spark.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.ParamGridBuilder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagesTest {
    private final SparkSession spark = TestSessions.local();

    /** The label is 5 + 2 a - 3 b, and c is a + b. */
    private Dataset<Row> table() {
        return spark.range(0, 60, 1, 3)
                .selectExpr("id", "100 + 4 * sin(id) AS a", "cos(3 * id) AS b")
                .selectExpr("*", "a + b AS c", "5 + 2 * a - 3 * b AS label");
    }

    private static double[] doubles(Dataset<Row> table, String... expressions) {
        Row row = table.selectExpr(expressions).first();
        return IntStream.range(0, row.size())
                .mapToDouble(i -> row.<Number>getAs(i).doubleValue())
                .toArray();
    }

    @Test
    void whiteningGivesUnitVariancesAndZeroPastTheRank() {
        Dataset<Row> table = table().selectExpr("array(a, b, 7D) AS features");
        TensorPcaModel model = new TensorPca().setWhiten(true).fit(table);
        assertThat(doubles(
                        model.transform(table),
                        "avg(pca[0])",
                        "variance(pca[0])",
                        "variance(pca[1])",
                        "covar_samp(pca[0], pca[1])",
                        "max(abs(pca[2]))"))
                .containsExactly(new double[] {0, 1, 1, 0, 0}, within(1e-13));
        assertThat(doubles(model.copy(ParamMap.empty()).setWhiten(false).transform(table), "variance(pca[0])")[0])
                .isCloseTo(model.explainedVariance().get(0).asDouble(), within(1e-12));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "array(float(a), float(b)) | array<float>",
                "tensor(array(a, b), array(2, 1)) | array<double>",
                "array(array(int(a)), array(int(b * 3))) | array<double>",
                "tensor_to_vector(array(a, b)) | vector"
            })
    void theStagesTakeArraysTensorsAndVectors(String features, String output) {
        Dataset<Row> table = table().selectExpr("label", features + " AS `my.features`");
        TensorPca pca = new TensorPca().setInputCol("my.features").setK(1);
        Dataset<Row> reduced = pca.fit(table).transform(table);
        assertThat(reduced.schema().apply("pca").dataType().simpleString()).isEqualTo(output);
        assertThat(reduced.schema().simpleString())
                .isEqualTo(pca.transformSchema(table.schema()).simpleString());
        Dataset<Row> predicted = new TensorRegression()
                .setFeaturesCol("my.features")
                .fit(reduced)
                .transform(reduced);
        assertThat(doubles(predicted, "corr(tensor_data(pca)[0], label)", "corr(prediction, label)"))
                .satisfies(
                        correlations -> assertThat(Arrays.stream(correlations)).allMatch(value -> value > 0.9));
    }

    @Test
    void whiteningLeavesRoundingNoiseAtZero() {
        Dataset<Row> kelvin = spark.sql(
                "SELECT array(c, c + 273.15D) AS features FROM VALUES (20.1D), (20.4D), (19.7D), (20.9D), (20.2D) AS t(c)");
        TensorPcaModel model = new TensorPca().setK(2).setWhiten(true).fit(kelvin);
        assertThat(doubles(model.transform(kelvin.union(spark.sql("SELECT array(20D, 293.16D)"))), "max(abs(pca[1]))"))
                .containsExactly(0);
        Dataset<Row> sums = table().selectExpr("array(float(a), float(b + 100), float(a + b + 100)) AS features");
        assertThat(doubles(new TensorPca().setWhiten(true).fit(sums).transform(sums), "max(abs(pca[2]))"))
                .containsExactly(0);
        Dataset<Row> small = table().selectExpr("array(float(a), float(1e-8 * b)) AS features");
        assertThat(doubles(new TensorPca().setWhiten(true).fit(small).transform(small), "variance(pca[1])"))
                .containsExactly(new double[] {1}, within(1e-5));
    }

    @Test
    void aConstantFeatureLeavesTheInterceptAlone() {
        Dataset<Row> table = spark.range(4).selectExpr("array(id, 5) AS features", "3 + 2 * id AS label");
        TensorRegressionModel model = new TensorRegression().fit(table);
        assertThat(model.intercept()).isCloseTo(3, within(1e-13));
        assertThat(doubles(
                        table.selectExpr("tensor_lstsq_agg(features, label, intercept => true) AS x"),
                        "x[0]",
                        "x[1]",
                        "x[2]"))
                .containsExactly(new double[] {3, 2, 0}, within(1e-13));
    }

    @Test
    void regressionIsExactAndWeightsLeaveRowsOut() {
        Dataset<Row> table =
                table().selectExpr("array(a, b) AS features", "if(id < 5, 0, label) AS label", "int(id >= 5) AS w");
        TensorRegressionModel model = new TensorRegression().setWeightCol("w").fit(table);
        assertThat(model.coefficients().toDoubleArray()).containsExactly(new double[] {2, -3}, within(1e-12));
        assertThat(model.intercept()).isCloseTo(5, within(1e-10));
        assertThat(model.rank()).isEqualTo(3);
        Dataset<Row> fresh = spark.sql("VALUES (array(1, 1)), (null) AS t(features)");
        List<Row> predictions = model.transform(fresh).collectAsList();
        assertThat(predictions.get(0).getDouble(1)).isCloseTo(4, within(1e-10));
        assertThat(predictions.get(1).isNullAt(1)).isTrue();
    }

    @Test
    void ridgeShrinksByItsFormula() {
        Dataset<Row> table = spark.sql("VALUES (1, 2), (2, 4), (3, 6) AS t(features, label)");
        TensorRegressionModel model =
                new TensorRegression().setFitIntercept(false).setRidge(14).fit(table);
        assertThat(model.coefficients().toDoubleArray()).containsExactly(new double[] {1}, within(1e-15));
        assertThat(model.intercept()).isZero();
    }

    @Test
    void aPipelineAndItsModelSaveAndLoad(@TempDir Path folder) throws IOException {
        Pipeline pipeline = new Pipeline().setStages(new PipelineStage[] {
            new VectorAssembler().setInputCols(new String[] {"a", "b", "c"}).setOutputCol("features"),
            new TensorPca().setK(2).setWhiten(true),
            new TensorRegression().setFeaturesCol("pca").setPredictionCol("fitted")
        });
        pipeline.save(folder + "/pipeline");
        PipelineModel model = Pipeline.load(folder + "/pipeline").fit(table());
        model.save(folder + "/model");
        Dataset<Row> predicted = PipelineModel.load(folder + "/model").transform(table());
        assertThat(predicted.collectAsList()).isEqualTo(model.transform(table()).collectAsList());
        assertThat(doubles(predicted, "max(abs(fitted - label))")[0]).isLessThan(1e-12);

        TensorPcaModel pca = (TensorPcaModel) model.stages()[1];
        assertThatThrownBy(() -> pca.save(folder + "/model")).hasMessageContaining("already exists");
        pca.write().overwrite().save(folder + "/model");
        assertThat(TensorPcaModel.load(folder + "/model").components()).isEqualTo(pca.components());
        assertThatThrownBy(() -> TensorRegressionModel.load(folder + "/model"))
                .hasMessageContaining("holds a TensorPcaModel");
    }

    @Test
    @Tag("long")
    void crossValidationChoosesTheRidge() {
        TensorRegression regression = new TensorRegression();
        Model<?> best = new CrossValidator()
                .setEstimator(regression)
                .setEvaluator(new RegressionEvaluator())
                .setEstimatorParamMaps(new ParamGridBuilder()
                        .addGrid(regression.ridge(), new double[] {50, 1e-3})
                        .build())
                .setParallelism(2)
                .fit(table().selectExpr("array(a, b) AS features", "label"))
                .bestModel();
        assertThat(((TensorRegressionModel) best).getRidge()).isEqualTo(1e-3);
    }

    @Test
    void wrongInputIsRefusedByName() {
        Dataset<Row> table = table().selectExpr("array(a, b) AS features", "nullif(id, 3) AS label", "'x' AS text");
        assertThatThrownBy(() -> new TensorPca().setInputCol("f").fit(table))
                .hasMessage("no column is called 'f'; there are features, label, text");
        assertThatThrownBy(() -> new TensorPca().setInputCol("text").fit(table))
                .hasMessageStartingWith("column 'text' is string");
        assertThatThrownBy(() -> new TensorPca().setOutputCol("text").fit(table))
                .hasMessageContaining("exists already");
        assertThatThrownBy(() -> new TensorPca().setK(0)).hasMessageContaining("invalid value 0");
        assertThatThrownBy(() -> new TensorPca().fit(table.limit(0))).hasMessageContaining("nothing to fit");
        assertThatThrownBy(() -> new TensorRegression().fit(table))
                .hasMessageContainingAll("'label' (B)", "B has NaN at [3, 0]");
        TensorPcaModel model = new TensorPca().fit(table);
        assertThatThrownBy(() -> model.transform(spark.sql("SELECT array(1D) AS features"))
                        .collectAsList())
                .hasMessageContainingAll("[1]", "[2]");
    }

    @Test
    void aFaultyRowIsRefusedWithItsPartitionAndRow() {
        Dataset<Row> table = spark.range(0, 6, 1, 2).selectExpr("if(id = 4, null, array(1d * id)) AS features");
        assertThatThrownBy(() -> new TensorPca().fit(table))
                .hasMessageContaining("row 1 of partition 1: the value is null");
        Dataset<Row> ragged = spark.range(0, 6, 1, 2).selectExpr("array_repeat(1d, if(id < 3, 1, 2)) AS features");
        assertThatThrownBy(() -> new TensorPca().fit(ragged))
                .hasMessageContaining("at row 0 of partition 1 has shape [2], but that at row 0 of partition 0");
    }

    @Test
    void aFitTakesRowsWhereTheyLieEvenWithEmptyPartitions() {
        spark.conf().set("spark.tensor.singleTaskBytes", 0);
        Dataset<Row> table = spark.range(0, 4000, 1, 8)
                .where("id < 3 OR id >= 1500")
                .selectExpr("array(sin(id), cos(3 * id)) AS features", "2 * sin(id) - cos(3 * id) AS label");
        JobLog log = JobLog.of(
                spark,
                () -> assertThat(
                                new TensorRegression().fit(table).coefficients().toDoubleArray())
                        .containsExactly(new double[] {2, -1}, within(1e-12)));
        assertThat(log.shuffledBytes()).isLessThan(2500 * Double.BYTES);
        assertThatThrownBy(() -> new TensorPca().fit(table.limit(0))).hasMessageContaining("nothing to fit");
    }
}
