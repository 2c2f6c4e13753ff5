package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Metric;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.neighbors.NearestLists;
import io.sparktensor.neighbors.NeighborSearch;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Exchange;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * The k nearest points of each query. One task runs a {@link NeighborSearch} for one block of queries over one
 * partition of the points, which stay where they are; a shuffle then merges each block's lists. Lazy, and one job.
 *
 * @param distances float64, ascending in each query's row; inner products are negated
 * @param indices the int64 rows of the points
 */
public record BlockedNeighbors(Blocks distances, Blocks indices) {
    /** So many queries share the work of preparing a point. */
    private static final int MOST_QUERIES = 4096;

    /** Searches matrices of one width; there are queries, and at least k points. */
    public static BlockedNeighbors of(Blocks queries, Blocks points, int k, Metric metric) {
        long width = Math.max(1, queries.shape().size(1));
        long height = Math.max(1, Math.min(MOST_QUERIES, Blocking.BLOCK_ELEMENTS / Math.max(k, width)));
        Grid groups = Grid.regular(queries.shape(), height, width);
        Grid lists = groups.withCuts(1, 0, k);
        Placement placement = Placement.standard(queries.spark(), lists);
        JavaRDD<Parcel> found = search(queries, groups, wholeRows(points), k, metric);
        JavaRDD<Parcel> merged = CacheableRdd.rereadable(NarrowRdd.over(
                Exchange.unordered(found, placement), (partition, inputs) -> merge(inputs.open(0, partition), lists)));
        return new BlockedNeighbors(
                Blocks.of(queries.spark(), "knn distances", DType.FLOAT64, lists, placement, column(merged, 0)),
                Blocks.of(queries.spark(), "knn indices", DType.INT64, lists, placement, column(merged, 1)));
    }

    private static Blocks wholeRows(Blocks points) {
        Grid grid = points.grid();
        return grid.isCut(1) ? Rechunk.to(points, Blocking.limited(grid.uncut(1), Blocking.BLOCK_ELEMENTS, 1)) : points;
    }

    private static JavaRDD<Parcel> search(Blocks queries, Grid groups, Blocks points, int k, Metric metric) {
        int partitions = points.placement().numPartitions();
        int tasks = Grid.requireFew((long) groups.blockCount() * partitions);
        int[] groupOfTask =
                IntStream.range(0, tasks).map(task -> task / partitions).toArray();
        int[][] reads = new int[tasks][];
        Arrays.setAll(reads, task -> new int[] {task % partitions});
        List<NarrowRdd.Parent<Block>> parents = List.of(
                NarrowRdd.Parent.oneToOne(Rechunk.spread(queries, groups, groupOfTask, Placement.ranges(tasks, tasks))),
                new NarrowRdd.Parent<>(points.rdd(), reads));
        Grid grid = points.grid();
        return NarrowRdd.of(points.rdd().context(), tasks, parents, (task, inputs) -> {
            int group = task / partitions;
            Tensor rows = inputs.open(0, task).next().tensor();
            Iterator<Block> blocks = inputs.open(1, task % partitions);
            try {
                NeighborSearch search = new NeighborSearch(rows, groups.start(0, group), k, metric);
                blocks.forEachRemaining(block -> search.scan(block.tensor(), grid.start(0, block.index())));
                return List.of(new Parcel(group, task, search.finish())).iterator();
            } catch (TensorException error) {
                throw error.at("knn");
            }
        });
    }

    private static Iterator<Parcel> merge(Iterator<Parcel> found, Grid lists) {
        TreeMap<Integer, NearestLists> byGroup = new TreeMap<>();
        int k = lists.shape().intSize(1);
        found.forEachRemaining(parcel -> byGroup.computeIfAbsent(
                        parcel.target(), group -> new NearestLists((int) lists.extent(0, group), k))
                .offerAll(parcel.tensors()));
        return Iterators.map(
                byGroup.entrySet().iterator(),
                group -> new Parcel(group.getKey(), 0, group.getValue().sorted()));
    }

    private static JavaRDD<Block> column(JavaRDD<Parcel> merged, int position) {
        return merged.map(parcel -> new Block(parcel.target(), parcel.tensor(position)));
    }
}
