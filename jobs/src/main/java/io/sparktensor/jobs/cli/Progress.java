package io.sparktensor.jobs.cli;

import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.jspecify.annotations.Nullable;

/**
 * One line on the terminal that tells what a long job is doing. Spark's own bar shows only stages that are long
 * themselves, and a factorization is hundreds of short ones.
 */
final class Progress extends SparkListener implements AutoCloseable {
    private static final long QUIET_MILLIS = 2000;
    private static final long REFRESH_MILLIS = 250;
    private static final int BAR_WIDTH = 16;
    private static final int LINE_WIDTH = 79;
    private static final String WIPE = "\r\033[K";

    private static boolean visible;

    private final Timer timer = new Timer("spark-tensor progress", true);
    private final long start = System.nanoTime();
    private final AtomicInteger finishedTasks = new AtomicInteger();
    private volatile @Nullable Stage stage;

    private record Stage(int id, int tasks, String description) {}

    private Progress() {}

    /** Java cannot tell whether stderr is a terminal, so {@code bin/spark-tensor} says so in the environment. */
    @SuppressWarnings("SystemConsoleNull") // null is how Java 17 and 21 say that there is no terminal
    static boolean isWanted() {
        String choice = System.getenv("SPARK_TENSOR_PROGRESS");
        return choice == null ? System.console() != null : Boolean.parseBoolean(choice);
    }

    static Progress show(SparkContext context) {
        Progress progress = new Progress();
        context.addSparkListener(progress);
        TimerTask refresh = new TimerTask() {
            @Override
            public void run() {
                draw(progress.line());
            }
        };
        progress.timer.schedule(refresh, QUIET_MILLIS, REFRESH_MILLIS);
        return progress;
    }

    @Override
    public void onStageSubmitted(SparkListenerStageSubmitted event) {
        finishedTasks.set(0);
        String description =
                event.properties() == null ? "" : event.properties().getProperty("spark.job.description", "");
        stage = new Stage(event.stageInfo().stageId(), event.stageInfo().numTasks(), description);
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd event) {
        Stage current = stage;
        if (current != null
                && current.id() == event.stageId()
                && event.taskInfo().successful()) {
            finishedTasks.incrementAndGet();
        }
    }

    @Override
    public void onJobEnd(SparkListenerJobEnd event) {
        stage = null;
    }

    private String line() {
        Stage current = stage;
        if (current == null) {
            return "";
        }
        int finished = Math.min(finishedTasks.get(), current.tasks());
        String bar =
                StringUtils.rightPad("#".repeat(BAR_WIDTH * finished / Math.max(1, current.tasks())), BAR_WIDTH, '.');
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
        String line =
                "%d s  [%s] %d/%d tasks  %s".formatted(seconds, bar, finished, current.tasks(), current.description());
        return StringUtils.abbreviate(StringUtils.normalizeSpace(line), LINE_WIDTH);
    }

    private static synchronized void draw(String line) {
        if (!line.isEmpty()) {
            System.err.print(WIPE + line);
            System.err.flush();
            visible = true;
        }
    }

    /** Makes room for other output. */
    static synchronized void wipe() {
        if (visible) {
            System.err.print(WIPE);
            System.err.flush();
            visible = false;
        }
    }

    @Override
    public void close() {
        timer.cancel();
        stage = null;
        wipe();
    }
}
