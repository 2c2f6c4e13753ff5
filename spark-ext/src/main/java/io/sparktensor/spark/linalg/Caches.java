package io.sparktensor.spark.linalg;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;

/** The cached steps that a run or its result answers for, by the ids of their RDDs. */
final class Caches {
    private final Map<Integer, Tiles> live = new HashMap<>();
    private final Map<Integer, Tiles> released;

    Caches() {
        this(new HashMap<>());
    }

    private Caches(Map<Integer, Tiles> released) {
        this.released = released;
    }

    Tiles add(Tiles step) {
        step.rdd().persist(StorageLevel.MEMORY_AND_DISK());
        live.put(step.rdd().id(), step);
        return step;
    }

    /** Frees a step, unless it is another's. */
    void release(Tiles step) {
        if (live.remove(step.rdd().id()) != null) {
            released.put(step.rdd().id(), step);
            step.release();
        }
    }

    /** Passes some steps on to a new owner, who also frees what a later recovery caches of the others. */
    Caches handOver(List<Tiles> steps) {
        Caches heir = new Caches(released);
        steps.stream().filter(step -> live.remove(step.rdd().id()) != null).forEach(heir::add);
        return heir;
    }

    /** Frees every step, also those that a recovery has cached again since their release. */
    synchronized void releaseAll() {
        List.copyOf(live.values()).forEach(this::release);
        if (released.values().stream().anyMatch(step -> !step.rdd().context().isStopped())) {
            cachedAmong(released.values()).stream().map(released::get).forEach(Tiles::release);
        }
    }

    /** Asks for each block by name: Spark's search by a predicate fails if a block is added or dropped meanwhile. */
    private static Set<Integer> cachedAmong(Collection<Tiles> steps) {
        RDDBlockId[] blocks = steps.stream()
                .map(Tiles::rdd)
                .flatMap(rdd ->
                        IntStream.range(0, rdd.getNumPartitions()).mapToObj(part -> new RDDBlockId(rdd.id(), part)))
                .toArray(RDDBlockId[]::new);
        var locations = SparkEnv.get().blockManager().master().getLocations(blocks);
        return IntStream.range(0, blocks.length)
                .filter(block -> locations.apply(block).nonEmpty())
                .mapToObj(block -> blocks[block].rddId())
                .collect(Collectors.toSet());
    }
}
