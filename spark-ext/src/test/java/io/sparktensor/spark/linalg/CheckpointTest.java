package io.sparktensor.spark.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.SparkException;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
    private static final int BLOCK = 3;
    private static final String FIRST_PANEL = "panel 1 of";
    private static final String FATAL_PANEL = "panel 6 of";
    private static final int KILLED = 137;

    @TempDir
    Path directory;

    private static Tensor matrix(String operator) {
        return operator.equals("cholesky")
                ? TestMatrices.positiveDefinite(TestMatrices.Type.ILL_CONDITIONED, DType.FLOAT64, 35, 1)
                : TestMatrices.gaussian(DType.FLOAT32, 35, 35, 1);
    }

    private static SparkSession application(int cores, Path checkpoints) {
        SparkSession spark =
                TestSessions.with("local[" + cores + "]", Map.of("spark.checkpoint.dir", checkpoints.toString()));
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        spark.conf().set(Settings.CHECKPOINT_INTERVAL, "0");
        return spark;
    }

    private static List<Tensor> factor(SparkSession spark, String operator, Tensor matrix) {
        DistributedTensor a = Tensors.distribute(spark, matrix, BLOCK);
        return a.call(operator, a).stream()
                .map(output -> ((DistributedTensor) output).collect())
                .toList();
    }

    private static void atTheFatalPanel(SparkSession spark, Runnable fault) {
        spark.sparkContext().addSparkListener(new SparkListener() {
            @Override
            public void onJobStart(SparkListenerJobStart job) {
                if (job.properties().getProperty("spark.job.description", "").contains(FATAL_PANEL)) {
                    fault.run();
                }
            }
        });
    }

    /** Leaves a checkpoint, and returns the result of an undisturbed run, which leaves none. */
    private List<Tensor> interrupt(String operator) throws IOException {
        SparkSession spark = application(2, directory);
        List<Tensor> undisturbed = factor(spark, operator, matrix(operator));
        assertThat(savedFiles()).isEmpty();
        spark.sparkContext().setJobGroup("doomed", "a run that fails", false);
        atTheFatalPanel(spark, () -> spark.sparkContext().cancelJobGroupAndFutureJobs("doomed"));
        assertThatThrownBy(() -> factor(spark, operator, matrix(operator))).isInstanceOf(SparkException.class);
        assertThat(savedFiles()).isNotEmpty();
        return undisturbed;
    }

    private JobLog assertGives(List<Tensor> expected, SparkSession spark, String operator, Tensor matrix) {
        return JobLog.of(
                spark, () -> assertThat(factor(spark, operator, matrix)).isEqualTo(expected));
    }

    private List<Path> savedFiles() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @Test
    void choleskyGoesOnInALaterApplicationOfAnotherSize() throws IOException {
        assertResumesAndCleansUp("cholesky");
    }

    @Tag("long")
    @Test
    void luGoesOnInALaterApplicationOfAnotherSize() throws IOException {
        assertResumesAndCleansUp("lu_with_info");
    }

    private void assertResumesAndCleansUp(String operator) throws IOException {
        List<Tensor> undisturbed = interrupt(operator);
        assertThat(assertGives(undisturbed, application(6, directory), operator, matrix(operator))
                        .descriptions())
                .anyMatch(job -> job.contains("reading the checkpoint"))
                .noneMatch(job -> job.contains(FIRST_PANEL));
        TestSessions.local();
        assertThat(savedFiles()).isEmpty();
    }

    @Tag("long")
    @Test
    void anotherMatrixIsNotResumedFrom() throws IOException {
        interrupt("cholesky");
        List<Path> saved = savedFiles();
        SparkSession spark = application(3, directory);
        double[] values = matrix("cholesky").toDoubleArray();
        values[values.length - 1] = Math.nextUp(values[values.length - 1]);
        assertThat(JobLog.of(spark, () -> factor(spark, "cholesky", Tensor.of(values, 35, 35)))
                        .descriptions())
                .anyMatch(job -> job.contains(FIRST_PANEL))
                .noneMatch(job -> job.contains("reading the checkpoint"));
        assertThat(savedFiles()).isEqualTo(saved);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"cholesky", "lu_with_info"})
    void aDriverThatDiedIsResumed(String operator, @TempDir Path scratch) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-Dspark.local.dir=" + scratch, "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(DyingDriver.class.getName(), operator, directory.toString()));
        Process driver = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(scratch.resolve("log").toFile())
                .start();
        try {
            assertThat(driver.waitFor(5, TimeUnit.MINUTES)).isTrue();
            assertThat(driver.exitValue()).isEqualTo(KILLED);
        } finally {
            driver.destroyForcibly();
        }
        List<Tensor> undisturbed = factor(application(2, scratch), operator, matrix(operator));
        assertThat(assertGives(undisturbed, application(2, directory), operator, matrix(operator))
                        .descriptions())
                .noneMatch(job -> job.contains(FIRST_PANEL));
        TestSessions.local();
        assertThat(savedFiles()).isEmpty();
    }

    /** Ends as {@code kill -9} would end it, with no shutdown hook. */
    static final class DyingDriver {
        public static void main(String[] arguments) {
            SparkSession spark = application(2, Path.of(arguments[1]));
            atTheFatalPanel(spark, () -> Runtime.getRuntime().halt(KILLED));
            factor(spark, arguments[0], matrix(arguments[0]));
        }
    }
}
