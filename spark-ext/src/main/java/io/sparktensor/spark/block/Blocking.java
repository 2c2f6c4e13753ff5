package io.sparktensor.spark.block;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules that choose a {@link Grid}. None of them looks at the cluster, so results do not depend on it. */
public final class Blocking {
    /** The elements of a default block: 8 MiB of float32, 16 MiB of float64. All dtypes alike, so that they align. */
    public static final int BLOCK_ELEMENTS = 1 << 21;

    /** The most elements in a block that a user asks for: 1 GiB of float64, well under Spark's limit of 2 GiB. */
    public static final int MAX_BLOCK_ELEMENTS = 1 << 27;

    /** The side of a default square tile. */
    public static final int TILE = 1024;

    private static final int TALL_RATIO = 16;
    private static final int WIDEST_TALL = 8192;

    private Blocking() {}

    /** Returns the default grid: square tiles for large matrices unless they are very tall, else runs of whole rows. */
    public static Grid standard(Shape shape) {
        int rank = shape.rank();
        if (rank < 2 || shape.count() == 0 || shape.size(-1) <= TILE || shape.size(-2) <= TILE || isVeryTall(shape)) {
            return contiguous(shape, BLOCK_ELEMENTS);
        }
        return Grid.regular(shape, Shape.of(TILE, TILE).padded(rank).toArray());
    }

    private static boolean isVeryTall(Shape shape) {
        return shape.size(-1) <= WIDEST_TALL && shape.size(-2) >= TALL_RATIO * shape.size(-1);
    }

    /** Returns the grid that a user asks for. The last extent serves any further axes; with none, the default. */
    public static Grid requested(Shape shape, long... extents) {
        if (extents.length == 0) {
            return standard(shape);
        }
        if (Arrays.stream(extents).anyMatch(extent -> extent < 1)) {
            throw Kind.ARGUMENT.error("block sizes must be positive, not %s", Arrays.toString(extents));
        }
        long[] all = new long[shape.rank()];
        Arrays.setAll(all, axis -> extents[Math.min(axis, extents.length - 1)]);
        Grid grid = Grid.regular(shape, all);
        if (grid.largestBlock().count() > MAX_BLOCK_ELEMENTS) {
            throw Kind.LIMIT.error(
                    "a block of %s is past the limit of %d elements", grid.largestBlock(), MAX_BLOCK_ELEMENTS);
        }
        return grid;
    }

    /** Returns a grid whose blocks are runs of at most so many elements in row-major order. */
    public static Grid contiguous(Shape shape, long elements) {
        if (shape.count() == 0) {
            return Grid.whole(shape);
        }
        long[] extents = shape.toArray();
        long room = Math.max(1, elements);
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            extents[axis] = Math.min(extents[axis], room);
            room /= extents[axis];
        }
        return Grid.regular(shape, extents);
    }

    /** Tells whether each block is one run in row-major order. */
    public static boolean isContiguous(Grid grid) {
        Shape largest = grid.largestBlock();
        boolean thick = false;
        for (int axis = 0; axis < grid.rank(); axis++) {
            if (thick && grid.isCut(axis)) {
                return false;
            }
            thick |= largest.size(axis) > 1;
        }
        return true;
    }

    /**
     * Returns a grid unless its blocks have more than so many elements, and else one that is cut finer, first along its
     * first axes. The kept axes stay as they are, even if the blocks then remain too large.
     */
    public static Grid limited(Grid grid, long elements, int... kept) {
        Grid finer = grid;
        for (int axis : IntStream.range(0, grid.rank()).toArray()) {
            Shape largest = finer.largestBlock();
            if (largest.count() > elements && Arrays.stream(kept).noneMatch(other -> other == axis)) {
                long extent = Math.max(1, elements / (largest.count() / largest.size(axis)));
                finer = finer.withCuts(axis, divided(finer.cuts(axis), extent));
            }
        }
        return finer;
    }

    /** Adds cuts, and moves none, until no segment is longer than an extent. */
    private static long[] divided(long[] cuts, long extent) {
        LongStream.Builder finer = LongStream.builder().add(0);
        for (int segment = 0; segment + 1 < cuts.length; segment++) {
            long size = cuts[segment + 1] - cuts[segment];
            long parts = (size - 1) / extent + 1;
            long[] inner = Grid.regularCuts(size, (size - 1) / parts + 1);
            for (int i = 1; i < inner.length; i++) {
                finer.add(cuts[segment] + inner[i]);
            }
        }
        return finer.build().toArray();
    }
}
