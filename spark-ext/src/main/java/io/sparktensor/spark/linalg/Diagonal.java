package io.sparktensor.spark.linalg;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Actions;
import java.util.Arrays;
import java.util.Comparator;

/** Fetches the diagonal of a triangular factor. */
public final class Diagonal {
    private Diagonal() {}

    /** Returns the diagonal of a matrix in square tiles. */
    public static double[] of(Blocks factor) {
        Grid grid = factor.grid();
        return Actions.collect(
                        "diagonal of the factor",
                        factor.rdd()
                                .filter(tile -> grid.segmentOf(tile.index(), 0) == grid.segmentOf(tile.index(), 1))
                                .map(tile -> new Block(tile.index(), of(tile.tensor()))))
                .stream()
                .sorted(Comparator.comparingInt(Block::index))
                .flatMapToDouble(part -> Arrays.stream(part.tensor().toDoubleArray()))
                .toArray();
    }

    private static Tensor of(Tensor tile) {
        Shape shape = Shape.of(Math.min(tile.shape().size(0), tile.shape().size(1)));
        int stride = Storage.stride(tile, 0) + Storage.stride(tile, 1);
        return Storage.copy(Storage.wrap(tile.dtype(), shape, Storage.array(tile), Storage.offset(tile), stride));
    }
}
