package io.sparktensor.spark.block;

import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Holdings;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.SparkInternals;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Keeps lineages short. A task is sent every RDD back to the last shuffle, so passing blocks through one, each to its
 * own partition, ends the chain. Unlike Spark's local checkpoint, that leaves Spark able to compute them again when an
 * executor is lost.
 */
public final class Lineage {
    /** Serializing a task with a much longer chain overflows the stack. */
    private static final int DEEPEST_STAGE = 110;

    /** The RDDs behind a step of an iteration, each of which costs every task some time. */
    private static final int MOST_STEPS = 96;

    /** For a small matrix a shuffle costs less than sending a long chain with each task. */
    private static final int MOST_STEPS_IF_SMALL = 40;

    private static final long SMALL_BYTES = 64L << 20;

    private Lineage() {}

    /** Tells whether a step on a matrix of so many bytes should be cut, so that the next few steps need not be. */
    public static boolean isLong(RDD<?> step, long bytes, int nextSteps) {
        return hasMoreRdds(step, mostSteps(bytes) - nextSteps);
    }

    /** Tells whether the input of an iteration should be cut, so that the steps on it have room. */
    public static boolean isLongForInput(RDD<?> input, long bytes) {
        return hasMoreRdds(input, mostSteps(bytes) / 2);
    }

    /**
     * Returns the same blocks at the start of a new stage. A number past those of the placement travels with the block
     * that it is modulo their count.
     */
    public static JavaRDD<Block> cut(JavaRDD<Block> rdd, Placement placement) {
        int count = placement.blockCount();
        JavaRDD<Parcel> sent =
                NarrowRdd.map(rdd, block -> new Parcel(block.index() % count, block.index(), block.tensor()));
        JavaRDD<Block> received = NarrowRdd.map(
                Exchange.sorted(sent, placement), parcel -> new Block((int) parcel.sender(), parcel.tensor(0)));
        return CacheableRdd.rereadable(received.setName(rdd.name()));
    }

    /**
     * Computes a persisted copy whose stage starts with it. Where it can be saved, which is in Spark's checkpoint
     * directory or in local mode, it has no lineage at all; elsewhere it keeps one behind a shuffle, to recover from.
     */
    public static Blocks checkpoint(Blocks source, String description) {
        SparkContext context = source.rdd().context();
        boolean hasDirectory = context.getCheckpointDir().isDefined();
        JavaRDD<Block> rdd = NarrowRdd.map(source.rdd(), block -> block);
        if (!hasDirectory) {
            rdd = context.isLocal() ? savedLocally(rdd, description) : cut(rdd, source.placement());
        }
        Blocks copy = Blocks.of(source.spark(), "checkpoint", source.dtype(), source.grid(), source.placement(), rdd);
        if (hasDirectory) {
            copy.rdd().checkpoint();
        }
        return copy.computed(description);
    }

    /** Returns the blocks, cut if the chain that leads to them is too deep for a task. */
    static JavaRDD<Block> bounded(JavaRDD<Block> rdd, Placement placement) {
        SparkInternals.settleParents(rdd.rdd());
        Set<RDD<?>> level = Set.of(rdd.rdd());
        for (int steps = 0; steps < DEEPEST_STAGE && !level.isEmpty(); steps++) {
            level = level.stream().flatMap(Lineage::parentsInStage).collect(Collectors.toSet());
        }
        return level.isEmpty() ? rdd : cut(rdd, placement);
    }

    private static JavaRDD<Block> savedLocally(JavaRDD<Block> rdd, String description) {
        try (Holdings unused = Holdings.forJob(List.of(rdd))) {
            return Actions.described(rdd.context(), description, () -> SparkInternals.savedLocally(rdd));
        }
    }

    private static int mostSteps(long bytes) {
        return bytes < SMALL_BYTES ? MOST_STEPS_IF_SMALL : MOST_STEPS;
    }

    private static boolean hasMoreRdds(RDD<?> rdd, int limit) {
        Set<RDD<?>> seen = new HashSet<>();
        Deque<RDD<?>> pending = new ArrayDeque<>(List.of(rdd));
        while (!pending.isEmpty() && seen.size() <= limit) {
            parentsInStage(pending.remove()).filter(seen::add).forEach(pending::add);
        }
        return seen.size() > limit;
    }

    private static Stream<RDD<?>> parentsInStage(RDD<?> rdd) {
        return CollectionConverters.asJava(rdd.dependencies()).stream()
                .filter(NarrowDependency.class::isInstance)
                .map(Dependency::rdd);
    }
}
