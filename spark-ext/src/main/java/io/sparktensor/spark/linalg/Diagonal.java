package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Actions;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.LongStream;

/** Fetches the diagonal of a triangular factor. */
public final class Diagonal {
    private Diagonal() {}

    /** Returns the diagonal of a matrix in any blocks. */
    public static double[] of(Blocks factor) {
        Grid grid = factor.grid();
        return Actions.collect(
                        "diagonal of the factor",
                        factor.rdd().map(tile -> new Block(tile.index(), of(tile.tensor(), grid.window(tile.index())))))
                .stream()
                .sorted(Comparator.comparingInt(Block::index))
                .flatMapToDouble(part -> Arrays.stream(part.tensor().toDoubleArray()))
                .toArray();
    }

    private static Tensor of(Tensor tile, Window window) {
        return Tensor.of(LongStream.range(
                        Math.max(window.start(0), window.start(1)), Math.min(window.end(0), window.end(1)))
                .mapToDouble(
                        i -> tile.get(i - window.start(0), i - window.start(1)).asDouble())
                .toArray());
    }
}
