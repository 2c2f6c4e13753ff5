package io.sparktensor.spark.distributed;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.Sessions;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/**
 * The units of work that serve the blocks an index points at. A job counts each block's load first. A block gets as
 * many lanes as its load needs, so no task is swamped when every index points at one block, and an idle block gets none.
 */
final class Lanes implements Serializable {
    private static final long serialVersionUID = 1;

    /** A lane takes the entries of about so many blocks. */
    private static final int BLOCKS_PER_LANE = 2;

    private final Grid senders;
    private final Grid targets;
    private final int axis;
    private final int[] firstLanes;
    private final int[] blocks;
    private final transient long[] loads;

    private Lanes(Grid senders, Grid targets, int axis, long[] blockLoads, int fewest) {
        this.senders = senders;
        this.targets = targets;
        this.axis = axis;
        long capacity = BLOCKS_PER_LANE
                * Math.max(
                        senders.largestBlock().count(), targets.largestBlock().count());
        firstLanes = new int[blockLoads.length + 1];
        for (int block = 0; block < blockLoads.length; block++) {
            firstLanes[block + 1] =
                    firstLanes[block] + (int) Math.max(fewest, (blockLoads[block] + capacity - 1) / capacity);
        }
        blocks = new int[firstLanes[blockLoads.length]];
        loads = new long[blocks.length];
        for (int block = 0; block < blockLoads.length; block++) {
            int count = firstLanes[block + 1] - firstLanes[block];
            Arrays.fill(blocks, firstLanes[block], firstLanes[block + 1], block);
            Arrays.fill(loads, firstLanes[block], firstLanes[block + 1], blockLoads[block] / Math.max(1, count));
        }
    }

    /**
     * Counts now where the entries of the senders' blocks go. The two grids agree along every other axis.
     *
     * @param fewest the lanes of a block that nothing points at: 0 or 1
     */
    static Lanes count(
            ClusterEngine engine, JavaRDD<Addresses> addresses, Grid senders, Grid targets, int axis, int fewest) {
        JavaRDD<Parcel> counted = NarrowRdd.over(addresses, (partition, inputs) -> {
            long[] loads = new long[targets.blockCount()];
            inputs.open(0, partition).forEachRemaining(own -> {
                long elementsPerEntry = senders.window(own.block()).shape().count() / own.segments().length;
                int first = targets.matching(senders, own.block(), axis, 0);
                own.count(
                        targets.segments(axis),
                        (segment, entries) ->
                                loads[targets.withSegment(first, axis, segment)] += entries * elementsPerEntry);
            });
            return List.of(new Parcel(partition, 0, Tensor.of(loads))).iterator();
        });
        int partitions = addresses.getNumPartitions();
        Results total = new TreeMerge(engine.settings(), partitions, partition -> 0, TreeMerge.by(Reduction.SUM))
                .merge(
                        new Results(engine.spark(), Placement.ranges(partitions, partitions), counted),
                        targets.blockCount());
        long[] loads = Actions.collect("count the load", total.parcels())
                .get(0)
                .tensor(0)
                .toLongArray();
        return new Lanes(senders, targets, axis, loads, fewest);
    }

    int blockOf(int lane) {
        return blocks[lane];
    }

    /** Returns the lane for a sender's entries in one segment. Senders are scrambled, since hot ones may be periodic. */
    int laneFor(int sender, int segment) {
        int block = targets.matching(senders, sender, axis, segment);
        int lanes = firstLanes[block + 1] - firstLanes[block];
        if (lanes == 0) {
            throw Kind.ARGUMENT.error("an index changed after it was counted; persist what it is made from");
        }
        return firstLanes[block] + new SplittableRandom(sender).nextInt(lanes);
    }

    /** Places the lanes with their blocks, which then stay where they are, unless that overloads a partition. */
    Placement near(SparkSession spark, Placement home) {
        Placement following = home.following(blocks);
        long[] totals = new long[following.numPartitions()];
        for (int lane = 0; lane < blocks.length; lane++) {
            totals[following.partitionOf(lane)] += loads[lane];
        }
        long fair = Math.min(
                Placement.PARTITION_ELEMENTS,
                Arrays.stream(totals).sum() / Sessions.context(spark).defaultParallelism());
        long heaviestLane = Arrays.stream(loads).max().orElseThrow();
        return Arrays.stream(totals).max().orElseThrow() <= 2 * Math.max(fair, heaviestLane)
                ? following
                : balanced(spark);
    }

    /** Places the lanes in ranges of equal work, which is a lane's load and its block. */
    Placement balanced(SparkSession spark) {
        long block = targets.largestBlock().count();
        return Placement.forLoads(
                spark, Arrays.stream(loads).map(load -> load + block).toArray());
    }
}
