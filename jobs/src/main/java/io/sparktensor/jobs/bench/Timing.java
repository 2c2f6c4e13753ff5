package io.sparktensor.jobs.bench;

import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * The timed runs of one system on one problem.
 *
 * @param error that of the last run's result
 * @param costs what a run took besides time, as far as it is known, by the names of the JSON output
 * @param note what a reader should know about these figures
 */
record Timing(List<Double> runs, double error, Map<String, Long> costs, String note) {
    static final String JOBS = "jobs";
    static final String SHUFFLE_BYTES = "shuffleBytes";
    static final String PEAK_MEMORY_BYTES = "peakMemoryBytes";

    double seconds() {
        return new Median()
                .evaluate(runs.stream().mapToDouble(Double::doubleValue).toArray());
    }

    Timing noting(String note) {
        return new Timing(runs, error, costs, note);
    }
}
