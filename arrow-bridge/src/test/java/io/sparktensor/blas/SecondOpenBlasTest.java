package io.sparktensor.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.NativeBLAS;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs our OpenBLAS beside the one that MLlib's netlib loads, in a fresh JVM for each order. */
@EnabledIfEnvironmentVariable(
        named = "SECOND_OPENBLAS",
        matches = ".+",
        disabledReason = "SECOND_OPENBLAS must name the libblas.so.3 of another OpenBLAS, as in .ci/run")
class SecondOpenBlasTest {
    private static final String SECOND = System.getenv("SECOND_OPENBLAS");
    private static final int THEIR_THREADS = 3;

    @ParameterizedTest
    @ValueSource(strings = {"ours", "theirs"})
    void neitherSeesTheOther(String first, @TempDir Path folder) throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Ddev.ludovic.netlib.blas.nativeLibPath=" + SECOND,
                        "-cp",
                        System.getProperty("java.class.path"),
                        SecondOpenBlasTest.class.getName(),
                        first)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        if (!process.waitFor(1, TimeUnit.MINUTES)) {
            process.destroyForcibly();
        }
        assertThat(process.waitFor()).as(Files.readString(log)).isZero();
    }

    public static void main(String[] first) {
        if (first[0].equals("ours")) {
            useOurs();
            assertThatThrownBy(() -> NativeLibrary.getProcess().getFunction("dgemm_"))
                    .isInstanceOf(UnsatisfiedLinkError.class);
        }
        BLAS netlib = NativeBLAS.getInstance();
        NativeLibrary theirs = NativeLibrary.getInstance(SECOND, Map.of());
        theirs.getFunction("openblas_set_num_threads").invokeVoid(new Object[] {THEIR_THREADS});
        useTheirs(netlib);
        useOurs();
        useTheirs(netlib);
        assertThat(theirs.getFunction("openblas_get_num_threads").invokeInt(new Object[0]))
                .isEqualTo(THEIR_THREADS);
    }

    private static void useTheirs(BLAS netlib) {
        int size = 300;
        double[] ones = new double[size * size];
        Arrays.fill(ones, 1);
        assertThat(netlib.ddot(size, ones, 1, ones, 1)).isEqualTo(size);
        double[] product = new double[size * size];
        netlib.dgemm("N", "N", size, size, size, 1, ones, size, ones, size, 0, product, size);
        assertThat(Arrays.stream(product).distinct()).containsExactly((double) size);
    }

    /** An LU of this size overflows the stack if it runs on more than one thread. */
    private static void useOurs() {
        assertThat(Libraries.description()).startsWith("OpenBLAS").endsWith(" 1 thread");
        int size = 300;
        Tensor a = TestMatrices.fromFunction(DType.FLOAT64, size, size, (i, j) -> 1 + Math.min(i, j));
        Tensor l = TestMatrices.fromFunction(DType.FLOAT64, size, size, (i, j) -> i >= j ? 1 : 0);
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix staged = workspace.stageColumnMajor(a);
            assertThat(Lapack.potrf(staged)).isZero();
            assertThat(TestRatios.distance(staged.keepLower().toTensor(), l)).isZero();
            assertThat(Lapack.getrf(staged.load(a), new int[size])).isZero();
            assertThat(TestRatios.distance(staged.keepLower().toTensor(), l)).isZero();
        }
    }
}
