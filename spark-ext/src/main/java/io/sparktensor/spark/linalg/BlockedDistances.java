package io.sparktensor.spark.linalg;

import io.sparktensor.neighbors.DistanceKernel;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** {@code D(i,j)} = the distances of the rows of {@code X(i)} from the columns of {@code Y(j)}. Lazy, and one job. */
final class BlockedDistances {
    private BlockedDistances() {}

    static Blocks of(Blocks x, Blocks y, DistanceKernel kernel) {
        long width = x.shape().size(1);
        long longest = Math.max(1, Blocking.BLOCK_ELEMENTS / width);
        long rows = x.shape().size(0);
        long columns = y.shape().size(1);
        long height = Math.min(longest, Math.max(Blocking.TILE, Blocking.BLOCK_ELEMENTS / columns));
        long breadth = Math.min(longest, Math.max(Blocking.TILE, Blocking.BLOCK_ELEMENTS / rows));
        Grid left = Blocking.limited(x.grid().uncut(1), height * width, 1);
        Grid right = Blocking.limited(y.grid().uncut(0), breadth * width, 0);
        Grid tiles = Grid.of(left.cuts(0), right.cuts(1));
        Placement placement = Placement.forLoad(
                x.spark(),
                tiles.blockCount(),
                Math.max(rows * columns, tiles.blockCount() * width * (left.extent(0, 0) + right.extent(1, 0))));
        JavaRDD<Block> distances = Rechunk.spread(x, left, segments(tiles, 0), placement)
                .zip(Rechunk.spread(y, right, segments(tiles, 1), placement))
                .map(pair -> new Block(
                        pair._1().index(),
                        kernel.compute(List.of(pair._1().tensor(), pair._2().tensor()))
                                .get(0)));
        return Blocks.of(x.spark(), kernel.operator(), x.dtype(), tiles, placement, distances);
    }

    private static int[] segments(Grid tiles, int axis) {
        return IntStream.range(0, tiles.blockCount())
                .map(tile -> tiles.segmentOf(tile, axis))
                .toArray();
    }
}
