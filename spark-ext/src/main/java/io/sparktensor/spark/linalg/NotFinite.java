package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.linalg.Finite;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.tile.Region;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** A NaN or an infinity, and its place in a matrix. */
public record NotFinite(double value, long row, long column) {
    /** Refuses a matrix with NaN or an infinity, naming the place of the first. */
    public static void refuse(Blocks matrix, String name) {
        first(matrix, Region.ALL).ifPresent(found -> {
            throw Finite.refusal(name, found.value, found.row, found.column);
        });
    }

    /** Finds the first, in row-major order, among the elements of a matrix whose row and column are in a region. */
    static Optional<NotFinite> first(Blocks matrix, Region elements) {
        Grid grid = matrix.grid();
        return Actions.collect(
                        "looking for NaN",
                        matrix.rdd().flatMap(block -> firstIn(block.tensor(), grid.window(block.index()), elements)))
                .stream()
                .map(found -> new NotFinite(found[0], (long) found[1], (long) found[2]))
                .min(Comparator.comparingLong(NotFinite::row).thenComparingLong(NotFinite::column));
    }

    private static Iterator<double[]> firstIn(Tensor block, Window window, Region elements) {
        double[] values = block.toDoubleArray();
        int width = window.shape().intSize(1);
        for (int position = 0; position < values.length; position++) {
            int row = (int) window.start(0) + position / width;
            int column = (int) window.start(1) + position % width;
            if (!Double.isFinite(values[position]) && elements.contains(row, column)) {
                return List.of(new double[] {values[position], row, column}).iterator();
            }
        }
        return Collections.emptyIterator();
    }
}
