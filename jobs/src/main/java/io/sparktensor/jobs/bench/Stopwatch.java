package io.sparktensor.jobs.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.apache.spark.SparkContext;

/** Times work in this application by the same rule as {@code peers.py}. */
record Stopwatch(SparkContext context, WarmUp warmUp, int runs) {
    /** Runs the work, which must leave its result complete. Releasing a result and judging it are not timed. */
    <R> Timing time(Supplier<R> work, Consumer<R> release, ToDoubleFunction<R> error) {
        long warm = System.nanoTime() + Duration.ofSeconds(warmUp.seconds()).toNanos();
        R result = work.get();
        for (int run = 1; run < warmUp.runs() && System.nanoTime() - warm < 0; run++) {
            release.accept(result);
            result = work.get();
        }
        List<Double> seconds = new ArrayList<>();
        Map<String, Long> costs;
        try (CostMeter meter = CostMeter.start(context)) {
            for (int run = 0; run < runs; run++) {
                release.accept(result);
                long start = System.nanoTime();
                result = work.get();
                seconds.add((System.nanoTime() - start) / 1e9);
            }
            costs = meter.perRun(runs);
        }
        Timing timing = new Timing(seconds, error.applyAsDouble(result), costs, "");
        release.accept(result);
        return timing;
    }

    <R> Timing time(Supplier<R> work, ToDoubleFunction<R> error) {
        return time(work, result -> {}, error);
    }
}
