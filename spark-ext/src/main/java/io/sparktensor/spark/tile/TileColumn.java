package io.sparktensor.spark.tile;

import io.sparktensor.core.Views;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** Column k of some tiles, from a matrix row down, as a tall matrix of its own for an algorithm that takes blocks. */
public final class TileColumn {
    private TileColumn() {}

    /** Caches blocks that have the rows of such a column, so that tile (i, 0) goes with the column's i-th. */
    public static Tiles load(TileRun run, Blocks matrix, TileLayout layout, int k, long row) {
        return run.load(matrix, TileLayout.of(Rechunk.to(matrix, grid(layout, k, row))), Region.ALL);
    }

    /** Returns the column as blocks that lie where its tiles do. */
    public static Blocks blocks(SparkSession spark, Tiles tiles, int k, long row) {
        TileLayout layout = tiles.layout();
        Grid grid = grid(layout, k, row);
        int first = layout.grid().segmentAt(0, row);
        int[] blocks = IntStream.range(first, layout.rows())
                .map(i -> layout.block(i, k))
                .toArray();
        Placement placement = layout.placement().following(blocks);
        int[][] reads = new int[placement.numPartitions()][];
        Arrays.setAll(reads, task ->
                new int[] {layout.placement().partitionOf(blocks[placement.blocksOf(task)[0]])});
        JavaRDD<Block> rdd = NarrowRdd.of(
                spark.sparkContext(),
                reads.length,
                List.of(new NarrowRdd.Parent<>(tiles.rdd().toJavaRDD(), reads)),
                (task, inputs) -> {
                    tiles.reset();
                    return Iterators.map(placement.blocksOf(task), leaf -> {
                        long height = grid.extent(0, leaf);
                        return new Block(
                                leaf,
                                Views.slice(
                                        tiles.get(first + leaf, k),
                                        0,
                                        layout.height(first + leaf) - height,
                                        height,
                                        1));
                    });
                });
        return Blocks.of(spark, "panel", layout.dtype(), grid, placement, CacheableRdd.rereadable(rdd));
    }

    private static Grid grid(TileLayout layout, int k, long row) {
        long[] cuts = LongStream.concat(
                        LongStream.of(0),
                        LongStream.of(layout.grid().cuts(0))
                                .filter(cut -> cut > row)
                                .map(cut -> cut - row))
                .toArray();
        return Grid.of(cuts, new long[] {0, layout.width(k)});
    }
}
