package io.sparktensor.spark.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.Dependency;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import scala.jdk.javaapi.CollectionConverters;

/** Counts how often one job reads each of the library's RDDs, given what is cached and which shuffles are written. */
final class Sharing {
    /** The uses of an RDD whose partitions are read by several tasks each: too many even for a cheap one. */
    private static final int BY_MANY_TASKS = 1 << 16;

    private final List<Cache> readTwice = new ArrayList<>();
    private final List<Cache> dormant = new ArrayList<>();

    Sharing(List<? extends JavaRDD<?>> results) {
        Map<RDD<?>, Integer> uses = new HashMap<>();
        // A parent is made before its children, so descending ids visit an RDD after all that read it.
        TreeMap<Integer, RDD<?>> pending = new TreeMap<>();
        for (JavaRDD<?> result : results) {
            uses.merge(result.rdd(), 1, Integer::sum);
            pending.put(result.id(), result.rdd());
        }
        while (!pending.isEmpty()) {
            RDD<?> rdd = pending.pollLastEntry().getValue();
            int runs = runs(rdd, uses.getOrDefault(rdd, 1));
            for (Dependency<?> dependency : CollectionConverters.asJava(rdd.dependencies())) {
                int reads = runs == 0 ? 0 : reads(dependency, runs);
                if (reads > 0) {
                    uses.merge(dependency.rdd(), reads, (earlier, more) -> Math.min(BY_MANY_TASKS, earlier + more));
                    pending.put(dependency.rdd().id(), dependency.rdd());
                }
            }
        }
    }

    /** Returns what the job should hold, which includes what it finds cached for another. */
    List<Cache> readTwice() {
        return readTwice;
    }

    /** Returns the freed steps that the job may compute, and so cache, again. */
    List<Cache> dormant() {
        return dormant;
    }

    /** Returns how often an RDD with so many uses is computed: 0, 1, or 2 for more. */
    private int runs(RDD<?> rdd, int uses) {
        boolean marked = rdd.getStorageLevel().isValid();
        if (rdd instanceof CacheableRdd<?> own) {
            Cache cache = own.ownCache();
            boolean worthKeeping = uses > 1 && (uses >= BY_MANY_TASKS || !own.isRereadable());
            if (cache.isDormant()) {
                dormant.add(cache);
            } else if (marked ? cache.isHeld() && !cache.hasOwner() : worthKeeping) {
                readTwice.add(cache);
                return 1;
            }
        }
        if (marked) {
            return SparkInternals.isCached(rdd) ? 0 : 1;
        }
        return Math.min(uses, 2);
    }

    private static int reads(Dependency<?> dependency, int runs) {
        if (dependency instanceof ShuffleDependency<?, ?, ?> shuffle) {
            return SparkInternals.isWritten(shuffle) ? 0 : 1;
        }
        return dependency instanceof NarrowRdd.Reads<?> reads && reads.fansOut() ? BY_MANY_TASKS : runs;
    }
}
