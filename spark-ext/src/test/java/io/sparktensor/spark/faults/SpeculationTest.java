package io.sparktensor.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
@EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
class SpeculationTest {
    private static TwoHosts cluster;
    private static FaultSuite suite;

    @BeforeAll
    static void start(@TempDir Path work, @TempDir Path folder) {
        cluster = new TwoHosts(work);
        suite = new FaultSuite(
                cluster.url(),
                folder,
                Map.of(
                        "spark.speculation", "true",
                        "spark.speculation.quantile", "0.1",
                        "spark.speculation.multiplier", "1",
                        "spark.speculation.interval", "20ms",
                        "spark.speculation.task.duration.threshold", "300ms",
                        "spark.speculation.efficiency.enabled", "false"));
    }

    @AfterAll
    static void stop() {
        System.out.println("speculation: " + suite.score());
        suite.session().stop();
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void copiesOfSlowTasksChangeNoBit(Victim victim) {
        assertThat(suite.survives(victim, Fault.STRAGGLER, 0, 6).speculativeTasks())
                .isPositive();
        suite.assertNothingIsLeft();
    }
}
