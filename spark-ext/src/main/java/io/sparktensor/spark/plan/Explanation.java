package io.sparktensor.spark.plan;

import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.runtime.SparkInternals;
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

/** Describes what the planner has made of a plan: its passes with their fused steps and grids, and its shuffles. */
public final class Explanation {
    private Explanation() {}

    /** Returns one numbered line for each named RDD and each shuffle, with inputs before what reads them. */
    public static String of(Blocks blocks) {
        RDD<?> result = blocks.rdd().rdd();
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
        return SparkInternals.isCached(rdd) ? List.of() : CollectionConverters.asJava(rdd.dependencies());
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
