package io.sparktensor.spark.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.spark.Dependency;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.rdd.RDD;
import scala.jdk.javaapi.CollectionConverters;

/** Walks over the lineage of an RDD: to describe it from the names of its RDDs, and to keep it manageable. */
public final class Plans {
    private Plans() {}

    /** Returns one numbered line for each named RDD and each shuffle, with inputs before what reads them. */
    public static String explain(RDD<?> result) {
        Map<Integer, Set<Integer>> inputsOf = new HashMap<>();
        List<String> lines = new ArrayList<>();
        int shuffles = 0;
        for (RDD<?> rdd : lineage(result)) {
            Set<Integer> inputs = new TreeSet<>();
            for (Dependency<?> dependency : dependencies(rdd)) {
                Set<Integer> read = inputsOf.getOrDefault(dependency.rdd().id(), Set.of());
                if (dependency instanceof ShuffleDependency) {
                    shuffles++;
                    read = add(lines, "shuffle into " + counted(rdd.getNumPartitions(), "partition"), read);
                }
                inputs.addAll(read);
            }
            String cached = rdd.getStorageLevel().isValid() ? ", persisted" : "";
            String step = rdd.name() + ", " + counted(rdd.getNumPartitions(), "partition") + cached;
            inputsOf.put(rdd.id(), rdd.name() == null ? inputs : add(lines, step, inputs));
        }
        return String.join("\n", lines) + "\n" + counted(shuffles, "shuffle");
    }

    /** Tells whether a chain of more than so many RDDs leads to this one without a shuffle. */
    public static boolean isDeeperThan(RDD<?> rdd, int depth) {
        Set<RDD<?>> level = Set.of(rdd);
        for (int steps = 0; steps < depth && !level.isEmpty(); steps++) {
            level = level.stream()
                    .flatMap(child -> CollectionConverters.asJava(child.dependencies()).stream())
                    .filter(dependency -> !(dependency instanceof ShuffleDependency))
                    .map(Dependency::rdd)
                    .collect(Collectors.toSet());
        }
        return !level.isEmpty();
    }

    /**
     * After a job Spark recurses through all RDDs that it has not yet searched for checkpoints, also across shuffles.
     * Searching as a plan grows keeps that from overflowing the stack.
     */
    public static void settleParents(RDD<?> rdd) {
        CollectionConverters.asJava(rdd.dependencies())
                .forEach(parent -> parent.rdd().doCheckpoint());
    }

    /** Returns an RDD and all before it, parents first. What lies behind a persisted RDD is left out. */
    private static Collection<RDD<?>> lineage(RDD<?> result) {
        Map<Integer, RDD<?>> found = new TreeMap<>();
        Deque<RDD<?>> pending = new ArrayDeque<>(List.of(result));
        while (!pending.isEmpty()) {
            RDD<?> rdd = pending.pop();
            if (found.put(rdd.id(), rdd) == null) {
                dependencies(rdd).forEach(dependency -> pending.push(dependency.rdd()));
            }
        }
        return found.values();
    }

    private static List<Dependency<?>> dependencies(RDD<?> rdd) {
        return Reuse.isCached(rdd) ? List.of() : CollectionConverters.asJava(rdd.dependencies());
    }

    private static Set<Integer> add(List<String> lines, String step, Set<Integer> inputs) {
        String from = inputs.stream().map(line -> "#" + line).collect(Collectors.joining(", "));
        lines.add("#" + (lines.size() + 1) + " " + step + (inputs.isEmpty() ? "" : " <- " + from));
        return Set.of(lines.size());
    }

    private static String counted(int count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
