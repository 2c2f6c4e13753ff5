package io.sparktensor.spark.faults;

import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * A Spark plugin through which each task asks the driver for its fault before it starts. A listener would come too
 * late for a short job; this way a fault strikes the task that the test chose.
 */
public final class Saboteur implements SparkPlugin {
    static final String JOB_GROUP = "spark.jobGroup.id";

    private static final String STRUCK = "struck";
    private static final AtomicInteger STARTED = new AtomicInteger();
    private static final AtomicInteger STRIKES = new AtomicInteger();

    private static Fault planned = Fault.NONE;
    private static int first;
    private static int count;

    /** Counts tasks from 0 again, and strikes so many times, from one of those tasks on. */
    static synchronized void plan(Fault fault, int firstTask, int times) {
        planned = fault;
        first = firstTask;
        count = times;
        STARTED.set(0);
        STRIKES.set(0);
    }

    static int startedTasks() {
        return STARTED.get();
    }

    static int strikes() {
        return STRIKES.get();
    }

    /** Spares retries and copies, since Spark rightly gives up on a task that fails four times. */
    private static synchronized Fault next(boolean firstAttempt) {
        if (STARTED.getAndIncrement() < first || count == 0 || !firstAttempt) {
            return Fault.NONE;
        }
        count--;
        return planned;
    }

    private static synchronized void passOn() {
        count++;
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            private SparkContext spark;

            @Override
            public Map<String, String> init(SparkContext context, PluginContext plugin) {
                spark = context;
                return Map.of();
            }

            @Override
            public Object receive(Object message) {
                if (message instanceof Start start) {
                    Fault fault = next(start.firstAttempt());
                    if (fault == Fault.CANCELLED_JOB) {
                        // Counted here, since the task may be interrupted before it reports.
                        STRIKES.incrementAndGet();
                        spark.cancelJobGroup(start.group());
                    }
                    return fault;
                }
                if (STRUCK.equals(message)) {
                    STRIKES.addAndGet(planned == Fault.CANCELLED_JOB ? 0 : 1);
                } else {
                    passOn();
                }
                return true;
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            private PluginContext driver;

            @Override
            public void init(PluginContext context, Map<String, String> settings) {
                driver = context;
            }

            @Override
            public void onTaskStart() {
                TaskContext task = TaskContext.get();
                Fault fault = (Fault) ask(new Start(task.getLocalProperty(JOB_GROUP), task.attemptNumber() == 0));
                if (fault != Fault.NONE) {
                    var unused = ask(fault.strike() ? STRUCK : "nothing to strike");
                }
            }

            private Object ask(Object message) {
                try {
                    return driver.ask(message);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    private record Start(String group, boolean firstAttempt) implements Serializable {}
}
