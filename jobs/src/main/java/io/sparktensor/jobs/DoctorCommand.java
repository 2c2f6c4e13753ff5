package io.sparktensor.jobs;

import io.sparktensor.core.DType;
import io.sparktensor.jobs.cli.Job;
import io.sparktensor.spark.Tensors;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import scala.Tuple2;

@Command(name = "doctor", description = "Report Spark, and the BLAS kernel, vector width and GPU of every executor.")
final class DoctorCommand extends Job {
    private static final int ROUNDS = 10;
    private static final int PAUSE_MILLIS = 500;

    @Override
    protected int run() throws InterruptedException {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark().sparkContext());
        Map<String, Map<String, String>> reports = askExecutors(context);
        String backend = Tensors.zeros(spark(), DType.BOOL).backend();
        Summary summary = new Summary()
                .fact(
                        "Spark",
                        spark().version()
                                + (spark().version().startsWith("4.1.") ? "" : "; this library is built for 4.1"))
                .fact("master", context.master() + ", " + context.defaultParallelism() + " task slots")
                .fact("backend", backend);
        if (!context.isLocal()) {
            summary.text(section("driver", describeThisJvm()));
        }
        // A thousand executors are usually of one or two kinds.
        Map<Map<String, String>, List<String>> kinds = new LinkedHashMap<>();
        reports.forEach((executor, report) ->
                kinds.computeIfAbsent(report, key -> new ArrayList<>()).add(executor));
        kinds.forEach((report, executors) -> summary.text(
                section(context.isLocal() ? "this machine" : "executor " + String.join(", ", executors), report)));
        summary.print(out());
        if (reports.size() < executorCount(context)) {
            err().printf(
                            "warning: %d of %d executors took no task, and are not listed%n",
                            executorCount(context) - reports.size(), executorCount(context));
        }
        boolean gpuMissing = reports.values().stream()
                .anyMatch(report -> String.valueOf(report.get("GPU")).matches("(?s)none.*|.* lacks .*"));
        return !backend.equals("cpu") && gpuMissing ? 1 : 0;
    }

    /** Spark cannot address an executor, so this fills all task slots until none is new. */
    private static Map<String, Map<String, String>> askExecutors(JavaSparkContext context) throws InterruptedException {
        Map<String, Map<String, String>> reports =
                new TreeMap<>(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        for (int round = 0; round < ROUNDS; round++) {
            int known = reports.size();
            int tasks = 2 * context.defaultParallelism();
            reports.putAll(context.parallelize(Collections.nCopies(tasks, 0), tasks)
                    .mapToPair(task -> new Tuple2<>(SparkEnv.get().executorId(), describeThisJvm()))
                    .collectAsMap());
            if (context.isLocal() || (reports.size() == known && known >= executorCount(context))) {
                break;
            }
            Thread.sleep(PAUSE_MILLIS); // others may still be starting
        }
        return reports;
    }

    private static int executorCount(JavaSparkContext context) {
        return context.sc().statusTracker().getExecutorInfos().length - 1; // the driver is listed too
    }

    private static Map<String, String> describeThisJvm() {
        Map<String, String> environment = Tensors.environment();
        Runtime runtime = Runtime.getRuntime();
        Map<String, String> report = new LinkedHashMap<>();
        report.put(
                "Java",
                "%s on %s %s, %d cores, heap of %d MiB"
                        .formatted(
                                Runtime.version(),
                                System.getProperty("os.name"),
                                System.getProperty("os.arch"),
                                runtime.availableProcessors(),
                                runtime.maxMemory() >> 20));
        report.put("BLAS", String.valueOf(environment.get("blas")));
        report.put(
                "vectors",
                advised(
                        environment.get("vectors"),
                        "scalar",
                        "start the JVM with the flags of conf/standalone.properties"));
        report.put(
                "GPU",
                advised(environment.get("gpu"), "none", "only --backend gpu needs one; docs/gpu.md has the steps"));
        return report;
    }

    private static String advised(@Nullable String finding, String wordForMissing, String advice) {
        return String.valueOf(finding).startsWith(wordForMissing) ? finding + "; " + advice : String.valueOf(finding);
    }

    private static String section(String title, Map<String, String> report) {
        return title
                + System.lineSeparator()
                + Summary.columns(report.entrySet().stream()
                        .map(line -> List.of("  " + line.getKey() + ":", line.getValue()))
                        .toList());
    }
}
