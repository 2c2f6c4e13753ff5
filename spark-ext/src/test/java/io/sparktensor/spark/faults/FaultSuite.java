package io.sparktensor.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.TestSessions;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.spark.SparkException;
import org.apache.spark.sql.SparkSession;

/** Runs jobs under faults on executor JVMs, holds them to the bits of an undisturbed run, and keeps the score. */
final class FaultSuite {
    private record Undisturbed(List<Tensor> results, int tasks) {}

    private final String master;
    private final Path folder;
    private final Map<String, String> settings = new HashMap<>();
    private final Map<Victim, Undisturbed> undisturbed = new EnumMap<>(Victim.class);
    private int runs;
    private int faults;
    private int mismatches;

    FaultSuite(String master, Path folder, Map<String, String> extraSettings) {
        this.master = master;
        this.folder = folder;
        settings.put("spark.plugins", Saboteur.class.getName());
        settings.put("spark.checkpoint.dir", folder.resolve("checkpoints").toString());
        settings.put("spark.default.parallelism", "4");
        settings.put("spark.deploy.maxExecutorRetries", "-1");
        // Spark would otherwise ask a dead executor again for 15 seconds.
        settings.put("spark.shuffle.io.maxRetries", "0");
        settings.putAll(extraSettings);
    }

    /** Strikes a job so many times, once some share of its tasks has started. */
    JobLog survives(Victim victim, Fault fault, double share, int times) {
        Undisturbed expected = undisturbed(victim);
        return JobLog.of(
                session(),
                () -> withInput(victim, input -> {
                    Saboteur.plan(fault, (int) (share * expected.tasks()), times);
                    judge(victim.run(input, folder), expected.results());
                }));
    }

    void survivesBetweenRAndQ(Fault fault) {
        List<Tensor> expected = undisturbed(Victim.TSQR).results();
        withInput(Victim.TSQR, input -> {
            Qr qr = Linalg.qr(input);
            Tensor r = qr.r().collect();
            Saboteur.plan(fault, 0, 1);
            judge(List.of(r, qr.q().collect()), expected);
            qr.unpersist();
        });
    }

    /** Cancels a job, and then runs it again on the same input. */
    void canBeCancelled(Victim victim, double share) {
        Undisturbed expected = undisturbed(victim);
        withInput(victim, input -> {
            input.spark().sparkContext().setJobGroup(UUID.randomUUID().toString(), "to be cancelled", true);
            Saboteur.plan(Fault.CANCELLED_JOB, (int) (share * expected.tasks()), 1);
            assertThatThrownBy(() -> victim.run(input, folder))
                    .isInstanceOf(SparkException.class)
                    .hasMessageContaining("cancelled");
            input.spark().sparkContext().clearJobGroup();
            judge(victim.run(input, folder), expected.results());
        });
    }

    void assertNothingIsLeft() {
        Saboteur.plan(Fault.NONE, 0, 0);
        assertThat(Leftovers.of(session(), folder)).isEmpty();
    }

    String score() {
        return "%d runs, %d faults injected, %d mismatches".formatted(runs, faults, mismatches);
    }

    SparkSession session() {
        return TestSessions.with(master, settings);
    }

    private Undisturbed undisturbed(Victim victim) {
        if (!undisturbed.containsKey(victim)) {
            withInput(victim, input -> {
                Saboteur.plan(Fault.NONE, 0, 0);
                List<Tensor> results = victim.run(input, folder);
                undisturbed.put(victim, new Undisturbed(results, Saboteur.startedTasks()));
            });
        }
        return undisturbed.get(victim);
    }

    private void withInput(Victim victim, Consumer<DistributedTensor> work) {
        Saboteur.plan(Fault.NONE, 0, 0);
        DistributedTensor input = victim.input(session());
        try {
            work.accept(input);
        } finally {
            input.unpersist();
        }
    }

    private void judge(List<Tensor> results, List<Tensor> expected) {
        runs++;
        faults += Saboteur.strikes();
        mismatches += results.equals(expected) ? 0 : 1;
        assertThat(Saboteur.strikes()).as("faults that struck").isPositive();
        assertThat(results).isEqualTo(expected);
    }
}
