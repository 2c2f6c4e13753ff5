package io.sparktensor.cpu;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;

/**
 * Finds the sums or extremes of adjacent floats or doubles in registers, as a program computes them. The order follows
 * from the length of a row alone. It belongs to one thread.
 */
final class RowReducer {
    private final Reduction reduction;
    private final Fold ofFloats;
    private final Fold ofDoubles;
    private final double identity;
    private final double[] partials = new double[Kernel.GROUP];

    RowReducer(Reduction reduction, Kernels kernels) {
        this.reduction = reduction;
        this.ofFloats = kernels.fold(reduction, Lane.FLOAT);
        this.ofDoubles = kernels.fold(reduction, Lane.DOUBLE);
        this.identity = reduction.identity(Lane.DOUBLE.dtype()).asDouble();
    }

    static boolean serves(Reduction reduction, ReductionLayout layout) {
        return reduction != Reduction.PRODUCT && layout.inner() == 1 && layout.length() > 0;
    }

    void reduce(TileProgram program, ReductionLayout layout, Tensor result) {
        Object totals = Storage.array(result);
        Tile tile = program.result;
        int length = layout.length();
        if (length <= Tile.CAPACITY) {
            for (int first = 0, rows; first < layout.outer(); first += rows) {
                rows = Math.min(Tile.CAPACITY / length, layout.outer() - first);
                program.run(first * length, rows * length);
                for (int row = 0; row < rows; row++) {
                    store(totals, first + row, fold(tile, row * length, length));
                }
            }
            return;
        }
        for (int row = 0; row < layout.outer(); row++) {
            double total = identity;
            for (int done = 0, count; done < length; done += count) {
                count = Math.min(Tile.CAPACITY, length - done);
                program.run(row * length + done, count);
                total = Combiner.combine(reduction, total, fold(tile, 0, count));
            }
            store(totals, row, total);
        }
    }

    private double fold(Tile tile, int from, int count) {
        int whole = count & -Kernel.GROUP;
        Fold fold = tile.lane == Lane.FLOAT ? ofFloats : ofDoubles;
        double total = whole == 0 ? identity : fold.of(tile, from, whole, partials);
        for (int i = from + whole; i < from + count; i++) {
            total = Combiner.combine(reduction, total, tile.real(i));
        }
        return total;
    }

    /** Bools are counted in the lane of the comparison that made them. */
    private static void store(Object totals, int at, double total) {
        if (totals instanceof double[] doubles) {
            doubles[at] = total;
        } else {
            ((long[]) totals)[at] = (long) total;
        }
    }
}
