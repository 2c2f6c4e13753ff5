package io.sparktensor.spark.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.apache.spark.Dependency;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import scala.jdk.javaapi.CollectionConverters;

/** Caches, until it is closed, every RDD that would otherwise be computed twice on the way to some results. */
public final class Reuse implements AutoCloseable {
    private static final Set<RDD<?>> REREADABLE = Collections.newSetFromMap(new WeakHashMap<>());

    /** The RDDs that are cached for the time being, each with the number of scopes that rely on it. */
    private static final Map<RDD<?>, Integer> TEMPORARY = new HashMap<>();

    /** The uses of an RDD whose partitions are read by several tasks each: too many even for a cheap one. */
    private static final int BY_MANY_TASKS = 1 << 16;

    private final List<RDD<?>> held = new ArrayList<>();

    private Reuse() {}

    /** Marks an RDD that only reads or rearranges, so that computing it again is cheaper than caching it. */
    public static synchronized <T> JavaRDD<T> rereadable(JavaRDD<T> rdd) {
        REREADABLE.add(rdd.rdd());
        return rdd;
    }

    /** Opens a scope in which each of the results is computed once. */
    public static synchronized Reuse among(List<? extends JavaRDD<?>> results) {
        Reuse reuse = new Reuse();
        Map<RDD<?>, Integer> uses = new HashMap<>();
        // A parent is made before its children, so descending ids visit an RDD after all that read it.
        TreeMap<Integer, RDD<?>> pending = new TreeMap<>();
        for (JavaRDD<?> result : results) {
            uses.merge(result.rdd(), 1, Integer::sum);
            pending.put(result.id(), result.rdd());
        }
        while (!pending.isEmpty()) {
            RDD<?> rdd = pending.pollLastEntry().getValue();
            int runs = reuse.runs(rdd, uses.getOrDefault(rdd, 1));
            for (Dependency<?> dependency : CollectionConverters.asJava(rdd.dependencies())) {
                int reads = runs == 0 ? 0 : reads(dependency, runs);
                if (reads > 0) {
                    uses.merge(dependency.rdd(), reads, Integer::sum);
                    pending.put(dependency.rdd().id(), dependency.rdd());
                }
            }
        }
        return reuse;
    }

    /** Caches an RDD until it is unpersisted, also if a scope has cached it for the time being. */
    public static synchronized void persist(RDD<?> rdd, StorageLevel level) {
        boolean wasTemporary = TEMPORARY.remove(rdd) != null;
        if (rdd.getStorageLevel().equals(level)) {
            return;
        }
        if (wasTemporary || rdd.getStorageLevel().isValid()) {
            rdd.unpersist(true);
        }
        rdd.persist(level);
    }

    /** Tells whether an RDD stays cached, and is not just held for an action that another thread runs. */
    public static synchronized boolean isPersisted(RDD<?> rdd) {
        return rdd.getStorageLevel().isValid() && !TEMPORARY.containsKey(rdd);
    }

    /** Returns how often an RDD with so many uses is computed: 0, 1, or 2 for more. Caches it if that helps. */
    private int runs(RDD<?> rdd, int uses) {
        boolean cheap = uses < BY_MANY_TASKS && (REREADABLE.contains(rdd) || rdd instanceof ShuffledRDD);
        boolean persisted = rdd.getStorageLevel().isValid();
        if (TEMPORARY.containsKey(rdd) || (uses > 1 && !cheap && !persisted)) {
            rdd.persist(StorageLevel.MEMORY_AND_DISK());
            TEMPORARY.merge(rdd, 1, Integer::sum);
            held.add(rdd);
            return 1;
        }
        if (persisted) {
            return isCached(rdd) ? 0 : 1;
        }
        return Math.min(uses, 2);
    }

    private static int reads(Dependency<?> dependency, int runs) {
        if (dependency instanceof ShuffleDependency<?, ?, ?> shuffle) {
            MapOutputTrackerMaster outputs =
                    (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
            boolean written = outputs.getNumAvailableOutputs(shuffle.shuffleId())
                    == shuffle.rdd().getNumPartitions();
            return written ? 0 : 1;
        }
        return dependency instanceof NarrowRdd.Reads<?> reads && reads.fansOut() ? BY_MANY_TASKS : runs;
    }

    /** The last partition stands for all: a wrong guess only costs time. */
    public static boolean isCached(RDD<?> rdd) {
        return rdd.getStorageLevel().isValid()
                && SparkEnv.get()
                        .blockManager()
                        .master()
                        .contains(new RDDBlockId(rdd.id(), rdd.getNumPartitions() - 1));
    }

    @Override
    public void close() {
        synchronized (Reuse.class) {
            for (RDD<?> rdd : held) {
                Integer scopes = TEMPORARY.remove(rdd);
                if (scopes != null && scopes > 1) {
                    TEMPORARY.put(rdd, scopes - 1);
                } else if (scopes != null && !rdd.context().isStopped()) {
                    // Waits, or a late removal could drop what the next action has just cached.
                    rdd.unpersist(true);
                }
            }
            held.clear();
        }
    }
}
