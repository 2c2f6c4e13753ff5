package io.sparktensor.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GaussianProcessExampleTest {
    /** Enough for four tiles, and for the distributed algorithms at the default settings. */
    private static final int SAMPLES = 1500;

    @Test
    void itFitsAndKnowsItsError(@TempDir Path classes) throws IOException, ReflectiveOperationException {
        SparkSession spark = TestSessions.local();
        List<Double> printed = run(classes)
                .lines()
                .map(line -> Double.valueOf(line.replaceFirst(".*: ", "")))
                .toList();
        assertThat(printed.get(0)).isCloseTo(logLikelihoodByLocalLu(spark), within(1e-5));
        assertThat(printed.get(1)).as("the error, where the noise is 0.1").isLessThan(0.03);
        assertThat(printed.get(2) / printed.get(1)).isBetween(0.5, 2.0);
    }

    private static double logLikelihoodByLocalLu(SparkSession spark) {
        Tensor x = Tensors.rand(spark, DType.FLOAT64, Shape.of(SAMPLES, 2), 1)
                .collect()
                .mul(6);
        Tensor y = x.sin()
                .sum(1)
                .add(Tensors.randn(spark, DType.FLOAT64, Shape.of(SAMPLES), 2).collect(), 0.1)
                .unsqueeze(1);
        double[] at = x.toDoubleArray();
        Tensor kernel = TestMatrices.fromFunction(DType.FLOAT64, SAMPLES, SAMPLES, (i, j) -> {
            double distance = Math.hypot(at[2 * i] - at[2 * j], at[2 * i + 1] - at[2 * j + 1]) / 1.5;
            return Math.exp(-distance * distance / 2) + (i == j ? 0.01 : 0);
        });
        double fit = y.mul(y.solve(kernel).solution()).sum().get().asDouble();
        return -(fit + kernel.slogdet().logAbsDet().get().asDouble() + SAMPLES * Math.log(2 * Math.PI)) / 2;
    }

    private static String run(Path classes) throws IOException, ReflectiveOperationException {
        String source = System.getProperty("project.root") + "/jobs/examples/GaussianProcess.java";
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", classes.toString(), source))
                .isZero();
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            loader.loadClass("GaussianProcess")
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) new String[] {"" + SAMPLES});
        } finally {
            System.setOut(console);
        }
        return printed.toString(UTF_8);
    }
}
