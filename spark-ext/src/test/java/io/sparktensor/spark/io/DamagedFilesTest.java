package io.sparktensor.spark.io;

import static io.sparktensor.arrow.SampleTensors.counting;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.TensorFile;
import io.sparktensor.spark.TensorReader;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that lies about itself gives a tensor or our own error, at once and without taking memory. */
class DamagedFilesTest {
    private static final int MUTANTS = Integer.getInteger("mutants", 40);

    private final SparkSession spark = TestSessions.local();
    private final TensorReader reader = TensorReader.on(spark);

    @TempDir
    Path folder;

    private static byte[] npy(String description, String shape) {
        String header = "{'descr': '" + description + "', 'fortran_order': False, 'shape': " + shape + "}";
        return ("\223NUMPY\1\0" + (char) header.length() + "\0" + header + "\0".repeat(16)).getBytes(ISO_8859_1);
    }

    private static byte[] safetensors(String entries) {
        return ((char) entries.length() + "\0".repeat(7) + entries + "\0".repeat(8)).getBytes(ISO_8859_1);
    }

    private static byte[] mtx(String rest) {
        return ("%%MatrixMarket matrix " + rest).getBytes(UTF_8);
    }

    static Stream<Arguments> isRefused() {
        return Stream.of(
                Arguments.of("npy", npy("<f8", "(1000000000, 1000)"), "truncated"),
                Arguments.of("npy", npy("<f8", "(999999999999, 999999999999)"), "more than 2^60"),
                Arguments.of("npy", npy("|O", "(1,)"), "pickle"),
                Arguments.of("npy", npy("<c16", "(1,)"), "complex128"),
                Arguments.of("npy", "\223NUMPY\2\0\377\377\377\377".getBytes(ISO_8859_1), "limit"),
                Arguments.of("safetensors", "\377\377\377\5\0\0\0\0{}".getBytes(ISO_8859_1), "truncated"),
                Arguments.of(
                        "safetensors",
                        safetensors("{\"a\":{\"dtype\":\"F64\",\"shape\":[1000000000],\"data_offsets\":[0,8]}}"),
                        "'a'"),
                Arguments.of(
                        "mtx",
                        mtx("coordinate real general\n1000000 1000000 1\n1 1 1\n"),
                        "spark.tensor.maxDenseBytes"),
                Arguments.of("mtx", mtx("array real general\n100000 100000\n1\n"), "truncated"),
                Arguments.of("mtx", mtx("coordinate complex general\n1 1 1\n1 1 1 2\n"), "complex"),
                Arguments.of("mtx", mtx("coordinate real general\n2 2 1\n3 1 1\n"), "line 3: row '3' is out of range"),
                Arguments.of("parquet", "PAR1\377\377\377\177PAR1".getBytes(ISO_8859_1), "no Parquet file"),
                Arguments.of("arrow", "\377\377\377\377\377\377\377\177".getBytes(ISO_8859_1), "truncated"));
    }

    @ParameterizedTest
    @MethodSource
    void isRefused(String extension, byte[] bytes, String cause) {
        String path = TestFiles.save(folder.resolve("bad." + extension), bytes);
        assertThatThrownBy(() -> reader.open(path))
                .isInstanceOf(TensorException.class)
                .hasMessageContainingAll("bad." + extension, cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"npy", "safetensors", "mtx", "csv", "arrow", "parquet", "tensor"})
    void aMutantIsATensorOrOurOwnError(String extension) throws IOException {
        Path path = folder.resolve("a." + extension);
        TensorWriter.on(spark).write(Tensors.distribute(spark, counting(DType.FLOAT32, 3, 2), 2), path.toString());
        Path file = Files.isDirectory(path) ? path.resolve("_manifest.json") : path;
        byte[] original = Files.readAllBytes(file);
        SplittableRandom random = new SplittableRandom(extension.length());
        int refused = 0;
        for (int mutant = 0; mutant < MUTANTS; mutant++) {
            Files.write(file, mutated(original, random));
            try {
                TensorFile opened = reader.open(path.toString());
                assertThat(TestFiles.whole(opened).shape()).isEqualTo(opened.shape());
            } catch (TensorException e) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private static byte[] mutated(byte[] original, SplittableRandom random) {
        String text = new String(original, ISO_8859_1);
        int at = random.nextInt(text.length());
        List<String> pieces = List.of(
                "", "9", "-1", "0", "99999999999", "\377", "\177", "\0", ",", "\"", "[", "\n", String.valueOf((char)
                        random.nextInt(256)));
        String piece = pieces.get(random.nextInt(pieces.size()));
        int end =
                switch (random.nextInt(8)) {
                    case 0 -> text.length();
                    case 1 -> at;
                    default -> Math.min(text.length(), at + Math.max(1, piece.length()));
                };
        return (text.substring(0, at) + piece + text.substring(end)).getBytes(ISO_8859_1);
    }
}
