package io.sparktensor.spark.distributed;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;

/** Seeded tensors, and the same tensors in random irregular blocks. */
final class Samples {
    private final SparkSession spark;
    private final Random random;

    Samples(SparkSession spark, long seed) {
        this.spark = spark;
        this.random = new Random(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean flip() {
        return random.nextBoolean();
    }

    Shape shape(int rank) {
        return Shape.of(random.longs(rank, 1, rank == 1 ? 40 : 8).toArray());
    }

    /** Small whole numbers, whose sums are exact in any order, and with many ties. */
    Tensor numbers(Shape shape) {
        DType dtype =
                List.of(DType.FLOAT64, DType.FLOAT32, DType.INT64, DType.INT16).get(below(4));
        return integers(shape, -4, 5).to(dtype);
    }

    Tensor integers(Shape shape, long from, long to) {
        return Storage.wrap(
                DType.INT64, shape, random.longs(shape.count(), from, to).toArray());
    }

    /** Indices below a size, which half the time all point at its last two positions. */
    Tensor indices(Shape shape, long size) {
        return integers(shape, flip() ? 0 : Math.max(0, size - 2), size);
    }

    /** Returns the blocks of a tensor in random cuts and partitions; some are read from an origin, and some cached. */
    Blocks scattered(Tensor tensor) {
        long[][] cuts = new long[tensor.shape().rank()][];
        Arrays.setAll(cuts, axis -> cuts(tensor.shape().size(axis)));
        Grid grid = Grid.of(cuts);
        int partitions = 1 + below(3);
        Placement placement = flip()
                ? Placement.standard(spark, grid)
                : Placement.of(grid.blockCount(), partitions, block -> below(partitions));
        Blocks blocks = Blocks.read(spark, "sample", new Source.Local(tensor), grid, placement);
        int kind = below(4);
        if (kind > 0) {
            blocks = blocks.map("copy", blocks.dtype(), grid, (block, own) -> own);
        }
        if (kind == 1) {
            blocks.persist();
        }
        return blocks;
    }

    private long[] cuts(long size) {
        int rarity = 1 + below(5);
        return size == 0
                ? new long[] {0, 0}
                : LongStream.rangeClosed(0, size)
                        .filter(cut -> cut == 0 || cut == size || below(rarity) == 0)
                        .toArray();
    }
}
