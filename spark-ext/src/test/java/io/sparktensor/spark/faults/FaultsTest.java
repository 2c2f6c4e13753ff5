package io.sparktensor.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class FaultsTest {
    private static FaultSuite suite;

    @BeforeAll
    static void start(@TempDir Path folder) {
        suite = new FaultSuite("local-cluster[2,1,1024]", folder, Map.of());
    }

    @AfterEach
    void nothingIsLeft() {
        suite.assertNothingIsLeft();
    }

    @AfterAll
    static void report() {
        System.out.println("faults: " + suite.score());
    }

    @Test
    void anExecutorDiesBetweenRAndQ() {
        suite.survivesBetweenRAndQ(Fault.KILLED_EXECUTOR);
    }

    @ParameterizedTest
    @CsvSource({"CHOLESKY, EVICTED_BLOCKS", "SORT, LOST_SHUFFLE_FILES", "WRITE, FAILED_TASK"})
    void aFaultHalfwayChangesNoBit(Victim victim, Fault fault) {
        suite.survives(victim, fault, 0.5, 2);
    }

    @Test
    void aCancelledFactorizationLeavesNothing() {
        suite.canBeCancelled(Victim.CHOLESKY, 0.5);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("earlyAndLate")
    void anExecutorDies(Victim victim, double share) {
        assertThat(suite.survives(victim, Fault.KILLED_EXECUTOR, share, 1).failedTasks())
                .isPositive();
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("earlyAndLate")
    void tasksFail(Victim victim, double share) {
        assertThat(suite.survives(victim, Fault.FAILED_TASK, share, 3).failedTasks())
                .isPositive();
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("earlyAndLate")
    void shuffleFilesAreLost(Victim victim, double share) {
        suite.survives(victim, Fault.LOST_SHUFFLE_FILES, share, 2);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("earlyAndLate")
    void blocksAreEvicted(Victim victim, double share) {
        suite.survives(victim, Fault.EVICTED_BLOCKS, share, 3);
    }

    /** A cancelled run keeps its checkpoint on purpose, which {@code CheckpointTest} resumes from. */
    @Tag("long")
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "CHOLESKY_WITH_CHECKPOINTS")
    void aJobIsCancelled(Victim victim) {
        suite.canBeCancelled(victim, 0.4);
    }

    static Stream<Arguments> earlyAndLate() {
        return Stream.of(Victim.values())
                .flatMap(victim -> Stream.of(Arguments.of(victim, 0.2), Arguments.of(victim, 0.65)));
    }
}
