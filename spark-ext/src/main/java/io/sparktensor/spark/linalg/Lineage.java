package io.sparktensor.spark.linalg;

import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Exchange;
import io.sparktensor.spark.block.Parcel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Keeps the lineage that a task carries short. A task is sent every RDD back to the last shuffle, so passing tiles
 * through one, each to its own partition, cuts the chain. Unlike a local checkpoint, that leaves Spark able to compute
 * them again when an executor is lost.
 */
final class Lineage {
    /** Well below the depth at which serializing a task overflows the stack. */
    private static final int LONGEST = 96;

    /** For a small matrix a shuffle costs less than sending a long chain with each task. */
    private static final int LONGEST_IF_SMALL = 40;

    private static final long SMALL_BYTES = 64L << 20;

    private Lineage() {}

    /** Tells whether a step should be cut. */
    static boolean isLong(RDD<?> rdd, TileLayout layout) {
        return exceeds(rdd, limit(layout));
    }

    /** Tells whether a step should be cut, so that none of the next few steps on it need to be. */
    static boolean isLongBefore(int steps, RDD<?> rdd, TileLayout layout) {
        return exceeds(rdd, limit(layout) - steps);
    }

    /** Tells whether an input should be cut, so that the steps on it have room. */
    static boolean isLongForInput(RDD<?> rdd, TileLayout layout) {
        return exceeds(rdd, limit(layout) / 2);
    }

    static RDD<Block> cut(RDD<Block> tiles, TileLayout layout) {
        int blocks = layout.grid().blockCount();
        JavaRDD<Parcel> parcels =
                tiles.toJavaRDD().map(tile -> new Parcel(tile.index() % blocks, tile.index(), tile.tensor()));
        return Exchange.unordered(parcels, layout.placement())
                .map(parcel -> new Block((int) parcel.sender(), parcel.tensor(0)))
                .rdd();
    }

    private static int limit(TileLayout layout) {
        return layout.bytes() < SMALL_BYTES ? LONGEST_IF_SMALL : LONGEST;
    }

    private static boolean exceeds(RDD<?> rdd, int limit) {
        Set<Integer> seen = new HashSet<>();
        Deque<RDD<?>> pending = new ArrayDeque<>(List.of(rdd));
        while (!pending.isEmpty() && seen.size() <= limit) {
            for (Dependency<?> dependency :
                    CollectionConverters.asJava(pending.remove().dependencies())) {
                if (dependency instanceof NarrowDependency
                        && seen.add(dependency.rdd().id())) {
                    pending.add(dependency.rdd());
                }
            }
        }
        return seen.size() > limit;
    }
}
