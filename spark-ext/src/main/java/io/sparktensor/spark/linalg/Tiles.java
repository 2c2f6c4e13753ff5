package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.spark.block.Block;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A cached region of a matrix, from which the tasks of a later step {@link #get} any tile. A task reads the whole
 * partition of a tile: from its own executor's cache, or straight from the owner's. So a panel reaches all tasks with no
 * shuffle and without the driver. Read other tasks' tiles only from a thin region, such as a panel.
 */
final class Tiles implements Serializable {
    private static final long serialVersionUID = 1;

    private final TileLayout layout;
    private final Region region;
    private final RDD<Block> rdd;

    /** The tiles that these are the transpose of. */
    private final @Nullable Tiles base;

    /** An executor cannot list the partitions of an arbitrary RDD. */
    private Partition[] partitions = {};

    /** What this task has read. Each task has its own copy of this object. */
    private transient @Nullable Map<Integer, Tensor> read;

    Tiles(TileLayout layout, Region region, RDD<Block> rdd) {
        this(layout, region, rdd, null);
    }

    private Tiles(TileLayout layout, Region region, RDD<Block> rdd, @Nullable Tiles base) {
        this.layout = layout;
        this.region = region;
        this.rdd = rdd;
        this.base = base;
    }

    TileLayout layout() {
        return layout;
    }

    Region region() {
        return region;
    }

    RDD<Block> rdd() {
        return rdd;
    }

    /** Returns a view of the same cache. */
    Tiles transposed() {
        return transposed(layout.transposed());
    }

    /** As {@link #transposed()}, with the transposed layout at hand, which many views can then share. */
    Tiles transposed(TileLayout transposedLayout) {
        return base != null ? base : new Tiles(transposedLayout, region.transposed(), rdd, this);
    }

    /** Returns a tile, in a task of a step that reads these tiles. */
    Tensor get(int i, int j) {
        return base != null ? Views.permute(base.get(j, i), 1, 0) : stored(i, j, 0);
    }

    /** Returns a further tensor that a {@linkplain TileRun.ColumnFunction column function} left with a tile. */
    Tensor attachment(int i, int j, int position) {
        return stored(i, j, position + 1);
    }

    /**
     * Frees the cache. The RDD stays marked for caching: when a lost partition is computed again, the steps before it
     * then run once each, and not once for each path through the lineage.
     */
    void release() {
        if (!rdd.context().isStopped()) {
            rdd.unpersist(false);
            rdd.persist(StorageLevel.MEMORY_AND_DISK());
        }
    }

    /** Allows {@link #get} in this task, and drops what it has read so far. */
    void reset() {
        read = new HashMap<>();
        if (base != null) {
            base.reset();
        }
    }

    private Tensor stored(int i, int j, int slot) {
        if (read == null || !region.contains(i, j)) {
            throw new IllegalStateException("tile (%d, %d) is not among what this step reads".formatted(i, j));
        }
        Map<Integer, Tensor> known = read;
        int block = layout.block(i, j);
        if (!known.containsKey(block)) {
            int owner = layout.placement().partitionOf(block);
            Partition partition = rdd instanceof TileRdd ? new TileRdd.Part(owner) : partitions[owner];
            CollectionConverters.asJava(rdd.iterator(partition, TaskContext.get()))
                    .forEachRemaining(tile -> known.put(tile.index(), tile.tensor()));
        }
        return Objects.requireNonNull(known.get(slot * layout.grid().blockCount() + block));
    }

    /** Looks the partitions up for each stage anew, since a checkpoint replaces them. */
    private synchronized void writeObject(ObjectOutputStream out) throws IOException {
        if (!(rdd instanceof TileRdd)) {
            partitions = rdd.partitions();
        }
        out.defaultWriteObject();
    }
}
