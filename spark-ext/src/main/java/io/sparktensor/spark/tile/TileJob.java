package io.sparktensor.spark.tile;

import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;

/** The Spark job that computes some steps. An algorithm runs many, so each starts only the tasks that have work. */
final class TileJob {
    /** The work of some steps in one partition. */
    private static final class Task {
        final int partition;
        final Set<Integer> steps = new TreeSet<>();
        int tiles;

        Task(int partition) {
            this.partition = partition;
        }
    }

    private TileJob() {}

    /**
     * Computes steps in one job. Those with the same placement share their tasks, and run there in the order given.
     *
     * @param fetch whether to return the tiles, in no particular order
     */
    static List<Block> run(String description, List<Tiles> steps, boolean fetch) {
        List<Task> tasks = tasks(steps);
        if (tasks.isEmpty()) {
            return List.of();
        }
        int[][][] reads = new int[steps.size()][tasks.size()][0];
        for (int task = 0; task < tasks.size(); task++) {
            for (int step : tasks.get(task).steps) {
                reads[step][task] = new int[] {tasks.get(task).partition};
            }
        }
        SparkContext context = steps.get(0).rdd().context();
        List<NarrowRdd.Parent<Block>> parents = IntStream.range(0, steps.size())
                .mapToObj(step -> new NarrowRdd.Parent<>(steps.get(step).rdd().toJavaRDD(), reads[step]))
                .toList();
        JavaRDD<Block> job =
                NarrowRdd.of(context, tasks.size(), parents, (task, inputs) -> compute(reads, task, inputs, fetch));
        return Actions.collectAsCached(description, job);
    }

    /** Returns the tasks with the most tiles first, which keeps cores from idling at the end of the job. */
    private static List<Task> tasks(List<Tiles> steps) {
        Map<Placement, Map<Integer, Task>> tasks = new LinkedHashMap<>();
        for (int position = 0; position < steps.size(); position++) {
            int step = position;
            TileLayout layout = steps.get(step).layout();
            Map<Integer, Task> byPartition = tasks.computeIfAbsent(layout.placement(), placement -> new TreeMap<>());
            layout.blocks(steps.get(step).region()).forEach(block -> {
                Task task = byPartition.computeIfAbsent(layout.placement().partitionOf(block), Task::new);
                task.steps.add(step);
                task.tiles++;
            });
        }
        return tasks.values().stream()
                .flatMap(byPartition -> byPartition.values().stream())
                .sorted(Comparator.comparingInt(task -> -task.tiles))
                .toList();
    }

    private static Iterator<Block> compute(int[][][] reads, int task, NarrowRdd.Inputs<Block> inputs, boolean fetch) {
        List<Block> results = new ArrayList<>();
        for (int step = 0; step < reads.length; step++) {
            for (int partition : reads[step][task]) {
                inputs.open(step, partition).forEachRemaining(fetch ? results::add : tile -> {});
            }
        }
        return results.iterator();
    }
}
