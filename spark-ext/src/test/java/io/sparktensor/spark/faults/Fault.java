package io.sparktensor.spark.faults;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManager;
import org.apache.spark.util.TaskCompletionListener;
import scala.jdk.javaapi.CollectionConverters;

/** What can happen to an executor at the start of a task. */
enum Fault {
    NONE,
    /** The JVM ends as by {@code kill -9} once the task has done its work, before it reports. */
    KILLED_EXECUTOR,
    /** The task fails after its work, so that whatever it cached or wrote is still there for its retry. */
    FAILED_TASK,
    LOST_SHUFFLE_FILES,
    EVICTED_BLOCKS,
    /** The task waits until Spark has started a copy elsewhere, and then races it. */
    STRAGGLER,
    /** The driver cancels the job while the task starts. */
    CANCELLED_JOB;

    private static final Duration STALL = Duration.ofMillis(1500);

    /** Strikes in the running task, and tells whether there was anything to strike. */
    boolean strike() {
        BlockManager blocks = SparkEnv.get().blockManager();
        return switch (this) {
            case NONE -> false;
            case CANCELLED_JOB -> true;
            case KILLED_EXECUTOR -> afterTheWork(task -> Runtime.getRuntime().halt(137));
            case FAILED_TASK ->
                afterTheWork(task -> {
                    throw new IllegalStateException("an injected failure");
                });
            case LOST_SHUFFLE_FILES -> deleteShuffleFiles(blocks);
            case EVICTED_BLOCKS -> evict(blocks);
            case STRAGGLER -> {
                LockSupport.parkNanos(STALL.toNanos());
                yield true;
            }
        };
    }

    private static boolean afterTheWork(TaskCompletionListener listener) {
        TaskContext.get().addTaskCompletionListener(listener);
        return true;
    }

    private static boolean deleteShuffleFiles(BlockManager blocks) {
        List<File> files = CollectionConverters.asJava(blocks.diskBlockManager().getAllFiles()).stream()
                .filter(file -> file.getName().startsWith("shuffle_"))
                .toList();
        files.forEach(File::delete);
        return !files.isEmpty();
    }

    private static boolean evict(BlockManager blocks) {
        List<BlockId> cached = CollectionConverters.asJava(blocks.getMatchingBlockIds(BlockId::isRDD));
        cached.forEach(block -> blocks.removeBlock(block, true));
        return !cached.isEmpty();
    }
}
