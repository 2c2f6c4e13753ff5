package io.sparktensor.spark.block;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.program.Source;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.Plans;
import io.sparktensor.spark.runtime.Reuse;
import io.sparktensor.spark.runtime.Sessions;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * A tensor as a lazy RDD that has every block of a grid once, in the partition that a placement names, and in ascending
 * order there. Lives on the driver: closures take its grid and placement, never this object.
 */
public final class Blocks implements Source {
    /** Computes one block. */
    public interface Maker extends Serializable {
        Tensor make(int block);
    }

    /** Computes a block from the one with the same number. */
    public interface Mapper extends Serializable {
        Tensor map(int block, Tensor tensor);
    }

    /** A task is sent all the RDDs of its stage, and serializing a much longer chain overflows the stack. */
    private static final int DEEPEST_STAGE = 110;

    private final SparkSession spark;
    private final DType dtype;
    private final Grid grid;
    private final Placement placement;
    private final JavaRDD<Block> rdd;
    private final Source.@Nullable Portable origin;
    private final Map<Integer, RowKeys> keys;

    /** What is persisted and freed with these blocks. */
    private final List<JavaRDD<?>> companions;

    private Blocks(
            SparkSession spark,
            DType dtype,
            Grid grid,
            Placement placement,
            JavaRDD<Block> rdd,
            Source.@Nullable Portable origin,
            Map<Integer, RowKeys> keys,
            List<JavaRDD<?>> companions) {
        if (placement.blockCount() != grid.blockCount() || placement.numPartitions() != rdd.getNumPartitions()) {
            throw new IllegalArgumentException("the placement does not fit " + grid + " in " + rdd);
        }
        this.spark = spark;
        this.dtype = dtype;
        this.grid = grid;
        this.placement = placement;
        this.rdd = rdd;
        this.origin = origin;
        this.keys = keys;
        this.companions = companions;
    }

    /**
     * Wraps an RDD that keeps this class's promise.
     *
     * @param step what computes it, such as {@code "cholesky"}, for plans and the Spark UI
     */
    public static Blocks of(
            SparkSession spark, String step, DType dtype, Grid grid, Placement placement, JavaRDD<Block> rdd) {
        rdd.setName(step + ": " + dtype + " " + grid.shape() + " in " + grid);
        Plans.settleParents(rdd.rdd());
        JavaRDD<Block> own = Plans.isDeeperThan(rdd.rdd(), DEEPEST_STAGE) ? relayed(rdd, placement) : rdd;
        return new Blocks(spark, dtype, grid, placement, own, null, Map.of(), List.of());
    }

    /** Passes each block through a shuffle to its own partition. That ends the stage, and keeps recovery possible. */
    private static JavaRDD<Block> relayed(JavaRDD<Block> rdd, Placement placement) {
        JavaRDD<Parcel> sent = NarrowRdd.map(rdd, block -> new Parcel(block.index(), 0, block.tensor()));
        JavaRDD<Block> received = Exchange.deliver(
                sent, placement, (block, own) -> new Block(block, own.get(0).tensor(0)));
        return Reuse.rereadable(received.setName(rdd.name()));
    }

    /** Returns blocks that tasks make from nothing, once in each action. */
    public static Blocks generate(
            SparkSession spark, String step, DType dtype, Grid grid, Placement placement, Maker maker) {
        JavaRDD<Block> rdd = NarrowRdd.of(
                Sessions.context(spark).sc(),
                placement.numPartitions(),
                List.of(),
                (partition, inputs) ->
                        Iterators.map(placement.blocksOf(partition), block -> new Block(block, maker.make(block))));
        return of(spark, step, dtype, grid, placement, rdd);
    }

    /** Returns blocks that tasks read from a file or generator, which is read again in place of a cache or shuffle. */
    public static Blocks read(SparkSession spark, String step, Source.Portable origin, Grid grid) {
        return read(spark, step, origin, grid, Placement.standard(spark, grid));
    }

    public static Blocks read(SparkSession spark, String step, Source.Portable origin, Grid grid, Placement placement) {
        Source.Portable shipped = BroadcastTensor.shipped(spark, origin);
        Maker reader = block -> Storage.dense(shipped.read(grid.window(block)));
        JavaRDD<Block> rdd = generate(spark, step, origin.dtype(), grid, placement, reader).rdd;
        return new Blocks(spark, origin.dtype(), grid, placement, Reuse.rereadable(rdd), shipped, Map.of(), List.of());
    }

    /** Distributes a local tensor. */
    public static Blocks distribute(SparkSession spark, Tensor tensor, Grid grid) {
        return read(spark, "local tensor", new Source.Local(tensor.withNames()), grid);
    }

    /** Returns what computes these blocks. */
    public String step() {
        return rdd.name().substring(0, rdd.name().lastIndexOf(": "));
    }

    public SparkSession spark() {
        return spark;
    }

    @Override
    public DType dtype() {
        return dtype;
    }

    @Override
    public Shape shape() {
        return grid.shape();
    }

    public long bytes() {
        return shape().count() * dtype.byteSize();
    }

    public Grid grid() {
        return grid;
    }

    public Placement placement() {
        return placement;
    }

    public JavaRDD<Block> rdd() {
        return rdd;
    }

    /** Returns where any task can read any window, unless there is no such place or the blocks are persisted. */
    public Source.@Nullable Portable origin() {
        return isPersisted() ? null : origin;
    }

    /** Tells whether the blocks come from an origin, be they persisted or not. */
    public boolean hasOrigin() {
        return origin != null;
    }

    /** Returns the row keys of the axes that have some. */
    public Map<Integer, RowKeys> keys() {
        return keys;
    }

    /** Returns the same blocks, and the same cache, with other keys. */
    public Blocks withKeys(Map<Integer, RowKeys> replacement) {
        return keys.equals(replacement)
                ? this
                : new Blocks(spark, dtype, grid, placement, rdd, origin, Map.copyOf(replacement), companions);
    }

    /** Returns the same blocks, with which an RDD of their own, such as that of their keys, is persisted and freed. */
    public Blocks cachedWith(JavaRDD<?> companion) {
        return new Blocks(spark, dtype, grid, placement, rdd, origin, keys, List.of(companion));
    }

    /** Returns all that {@link #persist()} keeps. */
    public List<JavaRDD<?>> cachedRdds() {
        return Stream.<JavaRDD<?>>concat(Stream.of(rdd), companions.stream()).toList();
    }

    /** Maps each block in place to the block with its number in a grid of as many blocks. The result has no keys. */
    public Blocks map(String step, DType resultType, Grid resultGrid, Mapper mapper) {
        JavaRDD<Block> mapped =
                NarrowRdd.map(rdd, block -> new Block(block.index(), mapper.map(block.index(), block.tensor())));
        return of(spark, step, resultType, resultGrid, placement, mapped);
    }

    public boolean isPersisted() {
        return Reuse.isPersisted(rdd.rdd());
    }

    /** Keeps the blocks once they are computed: in memory, and on disk what does not fit. */
    public void persist() {
        persist(StorageLevel.MEMORY_AND_DISK());
    }

    public void persist(StorageLevel level) {
        cachedRdds().forEach(cached -> Reuse.persist(cached.rdd(), level));
    }

    public void unpersist() {
        cachedRdds().forEach(cached -> cached.unpersist(true));
    }

    /** Computes a persisted copy without a lineage: in the checkpoint directory if there is one, else on the executors. */
    public Blocks checkpoint(String description) {
        Blocks copy = map("checkpoint", dtype, grid, (block, tensor) -> tensor).withKeys(keys);
        copy.persist();
        if (rdd.context().getCheckpointDir().isDefined()) {
            copy.rdd.checkpoint();
        } else {
            copy.rdd.rdd().localCheckpoint();
        }
        Actions.compute(description, List.of(copy.rdd));
        return copy;
    }

    /** Returns the whole tensor on the driver, or refuses before any work if the driver cannot take it. */
    public Tensor collect(String description) {
        DriverLimits.requireCollectable(spark, dtype, shape());
        Assembly whole = new Assembly(dtype, Window.whole(shape()));
        for (Block block : Actions.collect(description, rdd)) {
            whole.add(grid.window(block.index()), block.tensor());
        }
        return Storage.dense(whole.tensor());
    }

    @Override
    public String toString() {
        return rdd.name();
    }
}
