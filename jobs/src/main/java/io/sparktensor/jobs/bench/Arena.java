package io.sparktensor.jobs.bench;

import io.sparktensor.core.DType;
import io.sparktensor.jobs.bench.Contender.Missing;
import io.sparktensor.spark.Tensors;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Lets each system solve a problem in turn, on the cores of one Spark application. */
final class Arena {
    private final List<Contender> contenders = new ArrayList<>();
    private final Set<String> missing = new HashSet<>();
    private final int cores;
    private final Stopwatch stopwatch;
    private final @Nullable Ceilings ceilings;
    private final PrintWriter notes;
    private boolean peerFailed;

    Arena(SparkSession spark, int cores, Stopwatch stopwatch, long[] blockSizes, Peers peers, PrintWriter notes) {
        boolean gpu = Tensors.zeros(spark, DType.BOOL).backend().equals("gpu");
        this.cores = cores;
        this.stopwatch = stopwatch;
        this.ceilings = gpu ? null : new Ceilings(JavaSparkContext.fromSparkContext(spark.sparkContext()), cores);
        this.notes = notes;
        contenders.addAll(ours(Comparison.OURS, spark, blockSizes));
        if (gpu && !peers.names().isEmpty()) {
            SparkSession onCpu = spark.newSession();
            onCpu.conf().set("spark.tensor.backend", "cpu");
            contenders.addAll(ours(Comparison.OURS + "-cpu", onCpu, blockSizes));
        }
        contenders.addAll(peers.contenders(spark, cores, gpu));
    }

    private static List<Contender> ours(String name, SparkSession spark, long[] blockSizes) {
        return List.of(
                new TensorWorkloads(name, spark, blockSizes),
                ArrayColumns.tensorFunctions(name, spark),
                new NearestRows(name, spark, false),
                new PcaStage(name, spark, false));
    }

    Comparison compare(Problem problem, @Nullable Scaling scaling) throws InterruptedException {
        Double ceiling = ceilings == null ? null : ceilings.of(problem);
        Map<String, Timing> timings = new LinkedHashMap<>();
        for (Contender contender : contenders) {
            if (!contender.runs(problem) || missing.contains(contender.name())) {
                continue;
            }
            System.gc(); // nobody pays for another's garbage
            try {
                timings.put(contender.name(), contender.time(problem, stopwatch));
            } catch (Missing reason) {
                notes.println("note: " + contender.name() + " is skipped: " + reason.getMessage());
                missing.add(contender.name());
            } catch (IOException failure) {
                notes.println("warning: " + contender.name() + " failed on " + problem.workload() + ": "
                        + failure.getMessage());
                peerFailed = true;
            }
        }
        return new Comparison(problem, cores, scaling, ceiling, timings);
    }

    boolean peerFailed() {
        return peerFailed;
    }
}
