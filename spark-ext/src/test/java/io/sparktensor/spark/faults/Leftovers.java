package io.sparktensor.spark.faults;

import io.sparktensor.blas.Libraries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BroadcastBlockId;
import scala.jdk.javaapi.CollectionConverters;

/** What an application still holds once its work is over. */
final class Leftovers {
    private static final int LOOKS = 40;
    private static final Duration PAUSE = Duration.ofMillis(250);

    private Leftovers() {}

    /**
     * Returns the cached blocks, broadcasts, shuffle files and native memory of all executors, and the files in a folder
     * other than the output. Spark frees broadcasts and shuffles after a garbage collection, so this waits for it.
     */
    static List<String> of(SparkSession spark, Path folder) {
        List<String> found = List.of();
        for (int look = 0; look < LOOKS; look++) {
            System.gc();
            LockSupport.parkNanos(PAUSE.toNanos());
            found = Stream.concat(onExecutors(spark).stream(), files(folder).stream())
                    .toList();
            if (found.isEmpty()) {
                break;
            }
        }
        return found;
    }

    private static List<String> onExecutors(SparkSession spark) {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        // Every later broadcast belongs to the job that looks.
        long newest = context.broadcast(0).id();
        return context.parallelize(Collections.nCopies(4, 0), 4)
                .flatMap(task -> here(newest).iterator())
                .collect();
    }

    private static List<String> here(long newestBroadcast) {
        List<String> found = new ArrayList<>();
        for (BlockId block :
                CollectionConverters.asJava(SparkEnv.get().blockManager().getMatchingBlockIds(any -> true))) {
            if (!(block instanceof BroadcastBlockId broadcast) || broadcast.broadcastId() < newestBroadcast) {
                found.add(block.name());
            }
        }
        if (Libraries.scratchBytesInUse() > 0) {
            found.add(Libraries.scratchBytesInUse() + " native bytes");
        }
        return found;
    }

    private static List<String> files(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(
                            path -> Files.isRegularFile(path) || path.toString().contains("spark-tensor-"))
                    .map(path -> folder.relativize(path).toString())
                    .filter(name -> !name.isEmpty() && !name.equals(Victim.OUTPUT))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
