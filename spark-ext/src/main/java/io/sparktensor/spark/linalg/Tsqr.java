package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Precision;
import io.sparktensor.linalg.RowBlock;
import io.sparktensor.linalg.TallQr;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.runtime.Settings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Direct TSQR (Benson, Gleich and Demmel) of a tall matrix, or of several that stand side by side. One pass gives R,
 * and one more gives {@code Q W} for any small W.
 */
final class Tsqr {
    /** Up to this width R is at most 8 MiB, and may visit the driver. */
    static final int WIDEST = 1024;

    /** From this width on, short blocks are joined: their R factors would cost as much to merge as to compute. */
    private static final int COSTLY_WIDTH = 128;

    private static final int LEAF_ASPECT = 8;
    private static final long JOINED_ELEMENTS = 7L * Blocking.BLOCK_ELEMENTS / 2;

    /** Makes the rows of a leaf from its block of each operand. */
    interface Rows extends Serializable {
        RowBlock of(List<Tensor> blocks, long firstRow);
    }

    /** Runs on the executor that has the final R, and says what the driver gets. */
    interface Finish extends Serializable {
        List<Tensor> from(Tensor r);
    }

    private final Blocks first;
    private final DType precision;
    private final JavaRDD<RowBlock> leaves;
    private final TsqrTree tree;

    /**
     * Plans the factorization.
     *
     * @param operands matrices with the same number of rows
     * @param columns the width of what {@code rows} makes
     * @param targets how many of its last columns are right-hand sides
     */
    Tsqr(List<Blocks> operands, Rows rows, int columns, int targets, DType precision) {
        this.first = Rechunk.to(operands.get(0), leafGrid(operands.get(0), columns));
        this.precision = precision;
        this.leaves = CacheableRdd.rereadable(leaves(first, operands.subList(1, operands.size()), rows));
        Placement placement = first.placement();
        Settings settings = Settings.of(first.spark());
        JavaRDD<Block> factors = NarrowRdd.over(leaves, (partition, inputs) -> {
            Iterator<RowBlock> own = inputs.open(0, partition);
            return Iterators.map(
                    placement.blocksOf(partition),
                    leaf -> new Block(leaf, settings.withTileAlgebra(() -> TallQr.r(own.next(), targets, precision))));
        });
        this.tree = new TsqrTree(
                first.spark(), factors, placement, first.grid().largestBlock().size(0), columns);
    }

    /** Plans the factorization of one matrix, less a value for each column if there is a centre. */
    static Tsqr of(Blocks a, double @Nullable [] centre) {
        Rows rows = (blocks, firstRow) -> {
            RowBlock block = RowBlock.of("A", blocks.get(0), firstRow);
            return centre == null ? block : block.centred(centre);
        };
        return new Tsqr(List.of(a), rows, a.shape().intSize(1), 0, Precision.ofFactors(a.dtype()));
    }

    /** Tells whether a matrix is narrow enough for TSQR, and its R much smaller than itself. */
    static boolean suits(long rows, long columns) {
        return columns <= WIDEST && rows / 2 >= columns;
    }

    /** Runs the first pass, as one job. */
    List<Tensor> factor(String description, Finish finish) {
        JavaRDD<Parcel> finished = tree.root().map(root -> new Parcel(0, 0, finish.from(root.tensor())));
        return Actions.collect(description, finished).get(0).tensors();
    }

    /** Returns the lazy {@code Q W}, with the rows, keys and placement of the first operand. */
    Blocks times(String step, Tensor r, Tensor w) {
        SparkSession spark = first.spark();
        JavaRDD<Parcel> atRoot = whole(spark, r)
                .zip(whole(spark, w))
                .map(pair -> new Parcel(0, 0, pair._1().tensor(), pair._2().tensor()));
        DType dtype = precision;
        Settings settings = Settings.of(spark);
        JavaRDD<Block> product = leaves.zip(tree.descend(atRoot)).map(pair -> {
            Parcel message = pair._2();
            return new Block(
                    message.target(),
                    settings.withTileAlgebra(
                            () -> TallQr.multiplyQ(pair._1(), message.tensor(0), message.tensor(1), dtype)));
        });
        Grid grid = first.grid().withCuts(1, 0, w.shape().size(1));
        return Blocks.of(spark, step, dtype, grid, first.placement(), product);
    }

    private static JavaRDD<Block> whole(SparkSession spark, Tensor tensor) {
        return Blocks.distribute(spark, tensor, Grid.whole(tensor.shape())).rdd();
    }

    private static Grid leafGrid(Blocks a, int columns) {
        if (Settings.of(a.spark())
                .fitsOneTask(a.shape().size(0) * columns * a.dtype().byteSize())) {
            return Grid.whole(a.shape());
        }
        Grid whole =
                a.grid().isCut(1) ? Blocking.limited(a.grid().uncut(1), 2L * Blocking.BLOCK_ELEMENTS, 1) : a.grid();
        if (columns < COSTLY_WIDTH) {
            return whole;
        }
        long leastRows = Math.min((long) LEAF_ASPECT * columns, JOINED_ELEMENTS / columns);
        return whole.withCuts(0, joined(whole.cuts(0), leastRows));
    }

    /** Leaves out cuts, and moves none, until segments have some length; the last has at least half of it. */
    private static long[] joined(long[] cuts, long length) {
        long end = cuts[cuts.length - 1];
        LongStream.Builder kept = LongStream.builder().add(0);
        long last = 0;
        for (long cut : cuts) {
            if (cut - last >= length && 2 * (end - cut) >= length) {
                kept.add(cut);
                last = cut;
            }
        }
        return kept.add(end).build().toArray();
    }

    private static JavaRDD<RowBlock> leaves(Blocks first, List<Blocks> others, Rows rows) {
        Grid grid = first.grid();
        Placement placement = first.placement();
        List<NarrowRdd.Parent<Block>> parents = new ArrayList<>(List.of(NarrowRdd.Parent.oneToOne(first.rdd())));
        for (Blocks other : others) {
            Blocks aligned = Rechunk.to(other, grid.withCuts(1, 0, other.shape().size(1)), placement);
            parents.add(NarrowRdd.Parent.oneToOne(aligned.rdd()));
        }
        int count = parents.size();
        return NarrowRdd.of(first.rdd().context(), placement.numPartitions(), parents, (partition, inputs) -> {
            List<Iterator<Block>> opened = IntStream.range(0, count)
                    .mapToObj(parent -> inputs.open(parent, partition))
                    .toList();
            return Iterators.map(
                    placement.blocksOf(partition),
                    leaf -> rows.of(
                            opened.stream()
                                    .map(blocks -> blocks.next().tensor())
                                    .toList(),
                            grid.start(0, leaf)));
        });
    }
}
