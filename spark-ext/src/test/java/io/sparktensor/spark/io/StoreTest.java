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
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
