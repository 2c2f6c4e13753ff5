package io.sparktensor.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.ml.TensorPca;
import io.sparktensor.spark.ml.TensorPcaModel;
import io.sparktensor.spark.ml.TensorRegression;
import io.sparktensor.spark.ml.TensorRegressionModel;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens what release 0.1.0 stored. Never write these fixtures again: they stand for the files that users have. */
class ReleasedFormatsTest {
    private static final int ORDER = 12;
    private static final String CHOLESKY =
            "spark-tensor-v1-cholesky-8ebf8706a4f6220793b36c902143477260375811ea5fb4728d68c9a6ca638aea";
    private static final String LU =
            "spark-tensor-v1-lu-f5ea59f84c8200ec6616cd26ca1ea79f14d0b9f533f306fc7232f12aceb58bc8";

    private final SparkSession spark = TestSessions.local();

    @TempDir
    Path folder;

    @AfterEach
    void forgetTheCheckpointDirectory() {
        spark.sparkContext().setCheckpointDir(null);
    }

    private void unpack(String fixture) throws IOException {
        Path archive = Path.of(
                System.getProperty("project.root"), "spark-ext/src/test/resources/release-0.1.0", fixture + ".zip");
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            Path root = zip.getPath("/");
            for (Path file : filesBelow(root)) {
                Path copy = folder.resolve(root.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    private static List<Path> filesBelow(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @Test
    void aFittedPipelineHasItsTensorsAndPredicts() throws IOException {
        unpack("pipeline");
        PipelineModel model = PipelineModel.load(folder + "/fitted");
        TensorPcaModel pca = (TensorPcaModel) model.stages()[0];
        assertThat(pca.mean().toDoubleArray())
                .containsExactly(100.12928928698214, 0.012847053788601119, 0.0254298714851201);
        assertThat(pca.components())
                .isEqualTo(Tensor.of(
                        new double[] {
                            0.9999816620569689,
                            0.006056003643465375,
                            -0.0026859374109705217,
                            0.4463492921438984,
                            -0.0054278255320332446,
                            0.894838328539022
                        },
                        3,
                        2));
        assertThat(pca.explainedVariance().toDoubleArray()).containsExactly(8.080928390901494, 2.4341015989576134);
        assertThat(pca.explainedVarianceRatio().toDoubleArray())
                .containsExactly(0.7684899823003558, 0.23148116209102115);
        TensorRegressionModel regression = (TensorRegressionModel) model.stages()[1];
        assertThat(regression.coefficients().toDoubleArray()).containsExactly(5.6845077609287165, -2.061290807528093);
        assertThat(regression.intercept()).isEqualTo(205.2192058739881);
        assertThat(regression.rank()).isEqualTo(3);
        assertThat(regression.getRidge()).isEqualTo(0.5);

        Row row = model.transform(spark.sql("SELECT array(101D, 0.5D, 1D) AS x"))
                .selectExpr("scores[0]", "scores[1]", "fitted")
                .first();
        assertThat(IntStream.range(0, 3).mapToDouble(row::getDouble).toArray())
                .containsExactly(
                        new double[] {0.30397062075052944, 0.7017200614452264, 205.50068011462372}, within(1e-12));
    }

    @Test
    void anUnfittedPipelineHasItsParameters() throws IOException {
        unpack("pipeline");
        PipelineStage[] stages = Pipeline.load(folder + "/unfitted").getStages();
        assertThat(stages).hasExactlyElementsOfTypes(TensorPca.class, TensorRegression.class);
        assertThat(values(stages[0], "inputCol", "outputCol", "k", "whiten")).containsExactly("x", "scores", 2, true);
        assertThat(values(stages[1], "featuresCol", "labelCol", "weightCol", "predictionCol", "ridge", "fitIntercept"))
                .containsExactly("scores", "y", "w", "fitted", 0.5, true);
    }

    private static Stream<Object> values(PipelineStage stage, String... parameters) {
        return Stream.of(parameters).map(name -> stage.getOrDefault(stage.getParam(name)));
    }

    /** The checkpoint holds the rows 0 to 7, and the one batch that runs here brings only 8 to 15. */
    @Test
    @SuppressWarnings("deprecation") // no other trigger runs exactly one batch of an endless source
    void aStreamGoesOnWithTheStateOfEveryAggregate() throws IOException, TimeoutException, StreamingQueryException {
        unpack("stream");
        var query = aggregates(spark.readStream()
                        .format("rate-micro-batch")
                        .option("rowsPerBatch", 8)
                        .option("numPartitions", 1)
                        .load())
                .writeStream()
                .format("memory")
                .queryName("resumed")
                .outputMode("complete")
                .option("checkpointLocation", folder.toString())
                .trigger(Trigger.Once())
                .start();
        query.awaitTermination();
        assertThat(query.recentProgress())
                .singleElement()
                .satisfies(batch -> assertThat(batch.numInputRows()).isEqualTo(8));
        assertThat(numbers(spark.table("resumed")))
                .hasSize(2 * 52)
                .containsExactly(numbers(aggregates(spark.range(0, 16, 1, 1).toDF("value"))), within(1e-10));
    }

    private Dataset<Row> aggregates(Dataset<Row> values) {
        values.selectExpr(
                        "value % 2 AS g",
                        "value AS id",
                        "array(sin(value), 10 + cos(3 * value)) AS v",
                        "array(value * 5 % 7, -value) AS n")
                .createOrReplaceTempView("arrivals");
        return spark.sql("""
                SELECT g, tensor_sum_agg(v), tensor_sum_agg(n), tensor_mean_agg(v), tensor_var_agg(v),
                    tensor_min_agg(v), tensor_max_agg(n), tensor_gram_agg(v), tensor_cov_agg(v), tensor_qr_agg(v),
                    tensor_lstsq_agg(v, id), tensor_lstsq_agg(v, id, 1 + id, 0.5, true), tensor_stack_agg(v, -id),
                    tensor_topk_agg(v[0], string(id), 3)
                FROM arrivals GROUP BY g""");
    }

    private static double[] numbers(Dataset<Row> groups) {
        return groups.collectAsList().stream()
                .map(row -> row.mkString(" "))
                .sorted()
                .flatMap(text -> Stream.of(text.split("(ArraySeq|[ ,()\\[\\]])+")))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "safetensors", "mtx", "parquet", "arrow", "csv", "csv.gz"})
    void shardsAreOneTensorWithItsKeys(String extension) throws IOException {
        unpack("shards");
        boolean keyed = !List.of("npy", "safetensors", "mtx").contains(extension);
        DistributedTensor read =
                (keyed ? TensorReader.on(spark).key("id") : TensorReader.on(spark)).read(folder + "/a." + extension);
        assertThat(read.collect())
                .isEqualTo(Tensor.of(new double[] {0.5, -0.0, 1.5, -2, 2.5, -4, 3.5, -6, 4.5, -8, 5.5, -10}, 6, 2));
        if (keyed) {
            assertThat(read.toColumn("id", "v").collectAsList())
                    .extracting(row -> row.get(0) + "=" + row.getList(1).get(0))
                    .containsExactlyInAnyOrder("k0=0.5", "k1=1.5", "k2=2.5", "k3=3.5", "k4=4.5", "k5=5.5");
        }
    }

    private static double element(String name, int i, int j) {
        return name.equals(CHOLESKY)
                ? 1.0 / (1 + Math.abs(i - j)) + (i == j ? 2 : 0)
                : (7 * i * i + 3 * j * j * j + 5 * i * j + i) % 23 - 11;
    }

    /** Factors the matrix whose checkpoint has this name, and returns the residual. */
    private double factor(String name) {
        spark.conf().set("spark.tensor.singleTaskBytes", "0");
        spark.sparkContext().setCheckpointDir(folder.toString());
        double[] values = IntStream.range(0, ORDER * ORDER)
                .mapToDouble(at -> element(name, at / ORDER, at % ORDER))
                .toArray();
        DistributedTensor a = Tensors.distribute(spark, Tensor.of(values, ORDER, ORDER), 2);
        return name.equals(CHOLESKY)
                ? Linalg.cholesky(a).residual()
                : Linalg.lu(a).residual();
    }

    /** Fails if the digest that names a checkpoint changes, since the run then starts with its first panel. */
    @ParameterizedTest
    @ValueSource(strings = {CHOLESKY, LU})
    void aFactorizationGoesOnFromItsCheckpoint(String name) throws IOException {
        unpack("factorizations");
        JobLog log = JobLog.of(spark, () -> assertThat(factor(name)).isLessThan(1e-14));
        assertThat(log.descriptions())
                .anyMatch(job -> job.contains("panel 5 of"))
                .noneMatch(job -> job.matches(".*panel [12] of.*"));
        // A lost tile is computed again from these files, so they stay until the application ends.
        assertThat(folder.resolve(name)).exists();
    }

    /** The digest covers the side of the tiles, which follows the default blocking. */
    @ParameterizedTest
    @CsvSource({"3000, 1024", "8192, 1024", "100000, 1024"})
    void theDefaultBlockingStillLeadsToTheSameCheckpoint(long order, long side) {
        DistributedTensor a = Tensors.zeros(spark, DType.FLOAT64, order, order);
        assertThat(new long[] {a.blockSizes(0)[0], a.blockSizes(1)[0]}).containsOnly(side);
    }

    @ParameterizedTest
    @CsvSource({CHOLESKY + ", altered", CHOLESKY + ", truncated", LU + ", missing"})
    void aDamagedCheckpointIsAnErrorAndStays(String name, String damage) throws IOException {
        unpack("factorizations");
        Path tile = folder.resolve(name + "/finished-0/3-0");
        byte[] bytes = Files.readAllBytes(tile);
        bytes[bytes.length - 20] ^= 1;
        switch (damage) {
            case "altered" -> Files.write(tile, bytes);
            case "truncated" -> Files.write(tile, new byte[0]);
            default -> Files.delete(tile);
        }
        List<Path> before = filesBelow(folder);
        assertThatThrownBy(() -> factor(name))
                .isInstanceOf(TensorException.class)
                .hasMessageContainingAll("the checkpoint cannot be read", "finished-0/3-0", "to start afresh");
        assertThat(filesBelow(folder)).isEqualTo(before);
    }
}
