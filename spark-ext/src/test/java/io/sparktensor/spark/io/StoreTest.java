package io.sparktensor.spark.io;

import static io.sparktensor.arrow.SampleTensors.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.TensorFile;
import io.sparktensor.spark.TensorFormat;
import io.sparktensor.spark.TensorReader;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The partitioned store. */
class StoreTest {
    private static final Tensor VALUES = counting(DType.FLOAT32, 3, 4).withNames("sample", "feature");

    private final SparkSession spark = TestSessions.local();

    @TempDir
    Path folder;

    /** Returns a store of four blocks, and its files: the manifest and then the blocks. */
    private List<Path> write() {
        TensorWriter.on(spark)
                .format(TensorFormat.TENSOR)
                .write(Tensors.distribute(spark, VALUES, 2), folder.toString());
        return TestFiles.below(folder);
    }

    private DistributedTensor read() {
        return Tensors.read(spark, folder.toString());
    }

    /** Never write this fixture again: it stands for the stores that users have. */
    @Test
    void version1StaysReadable() {
        Path fixture = Path.of(System.getProperty("project.root"), "spark-ext/src/test/resources/version-1.tensor");
        DistributedTensor stored = Tensors.read(spark, fixture.toString());
        assertThat(stored.blockSizes(0)).containsExactly(2, 1);
        assertThat(stored.blockSizes(1)).containsExactly(2, 2);
        JobLog log = JobLog.of(spark, () -> assertThat(stored.collect()).isEqualTo(VALUES));
        assertThat(log.shuffledBytes()).isZero();
    }

    private static Dataset<Row> keyed(SparkSession spark, String key) {
        return spark.range(0, 3, 1, 1).selectExpr(key + " AS name", "array(id, 10 * id) AS x");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "concat(7 - id, ' \\n')",
                "cast(7 - id AS int)",
                "date_add(date'2020-01-01', cast(id AS int))",
                "cast(id / 4 AS decimal(9, 2))"
            })
    void rowsKeepTheirKeysAndTheKeysTheirType(String key) {
        Dataset<Row> table = keyed(spark, key);
        TensorWriter.on(spark)
                .format(TensorFormat.TENSOR)
                .write(Tensors.fromColumn(table, "name", "x").rechunk(2, 1), folder.toString());
        assertThat(read().toColumn("name", "x").collectAsList())
                .containsExactlyInAnyOrderElementsOf(table.collectAsList());
    }

    @Test
    void storedKeysAlignServeTheDataSourceAndAreChecked() throws IOException {
        Dataset<Row> table = keyed(spark, "concat('k', 7 - id)");
        table.write()
                .format("tensor")
                .option("key", "name")
                .option("block", "2")
                .mode("overwrite")
                .save(folder.toString());
        assertThat(read().sub(Tensors.fromColumn(table, "name", "x")).collect().toLongArray())
                .containsOnly(0);
        assertThat(spark.read()
                        .format("tensor")
                        .option("key", "name")
                        .load(folder.toString())
                        .drop("row")
                        .collectAsList())
                .containsExactlyInAnyOrderElementsOf(table.collectAsList());
        assertThatThrownBy(() -> TensorReader.on(spark).key("id").open(folder.toString()))
                .hasMessageContaining("named 'name'");
        List<Path> files = TestFiles.below(folder);
        Files.write(files.get(files.size() - 1), new byte[] {0, 0, 0, 2, 'k', '9'});
        assertThatThrownBy(() -> read().toColumn("name", "x").collectAsList())
                .hasMessageContainingAll("keys-000001", "altered");
    }

    @Test
    void aSliceReadsOnlyItsBlocks() throws IOException {
        List<Path> files = write();
        Files.delete(files.get(1));
        assertThat(read().narrow(0, 2, 1).collect()).isEqualTo(VALUES.narrow(0, 2, 1));
        assertThat(read().narrow(1, 3, 1).mul(2).collect())
                .isEqualTo(VALUES.narrow(1, 3, 1).mul(2));
        assertThatThrownBy(read()::collect).hasMessageContainingAll("block-000000", "missing");
    }

    @Test
    void anyAlteredByteOfABlockIsNamed() throws IOException {
        Path block = write().get(2);
        byte[] original = Files.readAllBytes(block);
        TensorFile store = TensorReader.on(spark).open(folder.toString());
        for (int at = 0; at < original.length; at++) {
            byte[] altered = original.clone();
            altered[at] ^= 0x40;
            Files.write(block, altered);
            assertThatThrownBy(() -> TestFiles.whole(store))
                    .isInstanceOf(TensorException.class)
                    .hasMessageContainingAll("block-000001", "altered");
        }
        Files.write(block, Arrays.copyOf(original, 100));
        assertThatThrownBy(() -> TestFiles.whole(store)).hasMessageContainingAll("block-000001", "truncated");
    }

    @ParameterizedTest
    @CsvSource({
        "\"data-, \"../data-, outside its folder",
        "\"data-, \"/data-, outside its folder",
        "\"data-, \"file:data-, outside its folder",
        "\"version\" : 1, \"version\" : 2, format version 2"
    })
    void aManifestIsChecked(String text, String replacement, String cause) throws IOException {
        Path manifest = write().get(0);
        Files.writeString(manifest, Files.readString(manifest).replace(text, replacement));
        assertThatThrownBy(this::read).isInstanceOf(TensorException.class).hasMessageContaining(cause);
    }
}
