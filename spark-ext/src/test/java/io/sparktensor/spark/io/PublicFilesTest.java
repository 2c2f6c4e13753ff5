package io.sparktensor.spark.io;

import static io.sparktensor.arrow.SampleTensors.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorReader;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that other programs wrote. They are not part of the project, so these tests are skipped without them. */
class PublicFilesTest {
    private static final Path DATA = Path.of(System.getProperty("project.root"), "..", "shared", "data");

    private final TensorReader reader = TensorReader.on(TestSessions.local());

    @BeforeAll
    static void requireData() {
        assumeTrue(Files.isDirectory(DATA));
    }

    private Tensor read(String name) {
        return read(reader, name);
    }

    private static Tensor read(TensorReader reader, String name) {
        return TestFiles.whole(reader.open(DATA + "/" + name));
    }

    private static List<String> namesIn(String folder, String pattern) throws IOException {
        try (Stream<Path> files = Files.list(DATA.resolve(folder))) {
            List<String> names = files.map(file -> folder + "/" + file.getFileName())
                    .filter(name -> name.matches(pattern))
                    .toList();
            assertThat(names).isNotEmpty();
            return names;
        }
    }

    @Test
    void npyInBothOrdersAndWithOldHeaders() throws IOException {
        for (String name : namesIn("npy", ".*_2x3_.*")) {
            Tensor tensor = read(name);
            assertThat(tensor.dtype()).hasToString(name.split("_", -1)[1].replace("uint64", "int64"));
            assertThat(tensor.shape()).isEqualTo(Shape.of(2, 3));
            assertThat(tensor.toLongArray())
                    .containsExactly(
                            name.contains("forder") ? new long[] {0, 2, 4, 1, 3, 5} : new long[] {0, 1, 2, 3, 4, 5});
        }
        assertThat(read("npy/data_float64_2x3x4_corder.npy")).isEqualTo(counting(DType.FLOAT64, 2, 3, 4));
        assertThat(read("npy/data_float64_scalar_corder.npy")).isEqualTo(Tensor.scalar(DType.FLOAT64, Scalar.of(42)));
        assertThat(read("npy/win64python2.npy")).isEqualTo(Tensor.of(new double[] {1, 1}));
        assertThat(read("npy/python3.npy")).isEqualTo(Tensor.of(new double[] {1, 1}));
        assertThat(read("npy/nans_inf.npy"))
                .isEqualTo(Tensor.of(new double[] {Double.NaN, Double.NEGATIVE_INFINITY, 0, Double.POSITIVE_INFINITY}));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bigendian_f8.npy",
                "bigendian_i4.npy",
                "f2.npy",
                "fortran_f8.npy",
                "v2_f8.npy",
                "v3_f8.npy",
                "tensor.arrow",
                "tensor.parquet"
            })
    void referenceWriters(String name) {
        Tensor tensor = read("reference-written/" + name);
        assertThat(tensor.withNames()).isEqualTo(counting(tensor.dtype(), 4, 2, 3));
    }

    @Test
    void safetensors() {
        Tensor codes = read("safetensors/jfk-codes.safetensors#codes");
        assertThat(codes.shape()).isEqualTo(Shape.of(1, 2, 828));
        assertThat(codes.sum().get().asLong()).isEqualTo(960640);
    }

    @Test
    void symmetricMatrixMarketFilesEqualTheirGeneralForms() throws IOException {
        for (String name : namesIn("mtx-syntax", ".*_general.mtx")) {
            assertThat(read(name.replace("_general", ""))).as(name).isEqualTo(read(name));
        }
        assertThat(read("mtx-syntax/nist_ex1_more_freeformat.mtx")).isEqualTo(read("mtx-syntax/nist_ex1.mtx"));
    }

    @ParameterizedTest
    @CsvSource({
        "LFAT5, 73.53277614",
        "bcsstk01_converted, 818.9775299",
        "bcsstk02_converted, 499.4682358",
        "494_bus, 1628.406033"
    })
    void matricesHaveTheirDeterminants(String name, double logarithm) {
        Tensor factor = read("mtx/" + name + ".mtx").cholesky();
        assertThat(2 * factor.diagonal().log().sum().get().asDouble()).isCloseTo(logarithm, within(1e-6));
    }

    @Test
    void tables() {
        assertThat(read(reader.columns("0-63"), "tables/digits.csv").sum().get().asLong())
                .isEqualTo(561718);
        assertThatThrownBy(() -> read("tables/penguins.csv"))
                .hasMessageContainingAll("line 2", "'species'", "--columns");
        TensorReader measures = reader.columns("2-5");
        assertThatThrownBy(() -> read(measures, "tables/penguins.csv"))
                .hasMessageContainingAll("line 5", "'NA'", "--drop-missing");
        assertThat(read(measures.dropMissing(true), "tables/penguins.csv").shape())
                .isEqualTo(Shape.of(342, 4));
    }
}
