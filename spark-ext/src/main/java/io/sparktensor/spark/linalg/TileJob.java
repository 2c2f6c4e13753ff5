package io.sparktensor.spark.linalg;

import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Failure;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.AbstractFunction2;

/** The Spark job that computes some steps. An algorithm runs many, so each starts only the tasks that have work. */
final class TileJob {
    private record Owner(Placement placement, int partition) {}

    private TileJob() {}

    /**
     * Computes steps in one job. Those with the same placement share their tasks, and run there in the order given.
     *
     * @param fetch whether to return the tiles, in no particular order
     */
    static List<Block> run(String description, List<Tiles> steps, boolean fetch) {
        Map<Owner, Set<Integer>> stepsByOwner = new LinkedHashMap<>();
        for (int step = 0; step < steps.size(); step++) {
            TileLayout layout = steps.get(step).layout();
            Placement placement = layout.placement();
            int[] partitions = layout.blocks(steps.get(step).region())
                    .map(placement::partitionOf)
                    .distinct()
                    .toArray();
            for (int partition : partitions) {
                stepsByOwner
                        .computeIfAbsent(new Owner(placement, partition), owner -> new TreeSet<>())
                        .add(step);
            }
        }
        // The tasks with a further step, such as factoring the next panel, start first.
        List<Map.Entry<Owner, Set<Integer>>> tasks = new ArrayList<>(stepsByOwner.entrySet());
        tasks.sort(Comparator.comparingInt(task -> -task.getValue().size()));
        if (tasks.isEmpty()) {
            return List.of();
        }
        int[][][] reads = new int[steps.size()][tasks.size()][0];
        for (int task = 0; task < tasks.size(); task++) {
            for (int step : tasks.get(task).getValue()) {
                reads[step][task] = new int[] {tasks.get(task).getKey().partition()};
            }
        }
        SparkContext context = steps.get(0).rdd().context();
        List<NarrowRdd.Parent<Block>> parents = IntStream.range(0, steps.size())
                .mapToObj(step -> new NarrowRdd.Parent<>(steps.get(step).rdd().toJavaRDD(), reads[step]))
                .toList();
        JavaRDD<Object> job =
                NarrowRdd.of(context, tasks.size(), parents, (task, inputs) -> attempt(reads, task, inputs, fetch));
        return results(Actions.described(context, description, () ->
                (Object[]) context.runJob(job.rdd(), new ToArray(), NarrowRdd.objectTag())));
    }

    /** A user's error is a result: Spark would log a failed task and retry it in vain. */
    private static Iterator<Object> attempt(int[][][] reads, int task, NarrowRdd.Inputs<Block> inputs, boolean fetch) {
        List<Object> results = new ArrayList<>();
        try {
            for (int step = 0; step < reads.length; step++) {
                for (int partition : reads[step][task]) {
                    inputs.open(step, partition).forEachRemaining(fetch ? results::add : tile -> {});
                }
            }
        } catch (RuntimeException e) {
            results.add(Failure.of(e));
        }
        return results.iterator();
    }

    private static List<Block> results(Object[] tasks) {
        List<Block> tiles = new ArrayList<>();
        for (Object task : tasks) {
            for (Object result : (Object[]) task) {
                if (result instanceof Failure failure) {
                    throw failure.toException();
                }
                tiles.add((Block) result);
            }
        }
        return tiles;
    }

    /** A class, since Spark spends milliseconds on reading the bytecode of each lambda that a job is given. */
    private static final class ToArray extends AbstractFunction2<TaskContext, scala.collection.Iterator<Object>, Object>
            implements Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public Object apply(TaskContext context, scala.collection.Iterator<Object> results) {
            return CollectionConverters.asJava(results.toList()).toArray();
        }
    }
}
