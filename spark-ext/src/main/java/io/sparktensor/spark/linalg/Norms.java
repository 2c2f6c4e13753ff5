package io.sparktensor.spark.linalg;

import io.sparktensor.core.Conversions;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Actions;
import java.util.List;
import java.util.stream.IntStream;

/** The 1-norm, which is the largest sum of the magnitudes in a column. */
public final class Norms {
    private Norms() {}

    /** Returns the 1-norm of the symmetric matrix that has the lower triangle of A. */
    public static double ofSymmetric(Blocks a) {
        Grid grid = a.grid();
        int size = a.shape().intSize(0);
        // The order of these sums follows the placement, so the last digit may too: this only feeds an estimate.
        List<double[]> parts = Actions.collect("norm", a.rdd().mapPartitions(blocks -> {
            double[] sums = new double[size];
            blocks.forEachRemaining(block -> addLower(block.tensor(), grid.window(block.index()), sums));
            return List.of(sums).iterator();
        }));
        return IntStream.range(0, size)
                .mapToDouble(column ->
                        parts.stream().mapToDouble(sums -> sums[column]).sum())
                .max()
                .orElse(0);
    }

    /** Adds the magnitudes in each column of a tile to its sum. */
    static void addColumns(Tensor tile, double[] sums) {
        double[] row = new double[sums.length];
        for (int r = 0; r < tile.shape().size(0); r++) {
            read(tile, r, row, row.length);
            for (int c = 0; c < row.length; c++) {
                sums[c] += Math.abs(row[c]);
            }
        }
    }

    private static void addLower(Tensor tile, Window window, double[] sums) {
        double[] row = new double[tile.shape().intSize(1)];
        int left = (int) window.start(1);
        for (int i = (int) Math.max(window.start(0), left); i < window.end(0); i++) {
            int below = Math.min(row.length, i - left);
            read(tile, i - (int) window.start(0), row, Math.min(row.length, below + 1));
            double mirrored = below < row.length ? Math.abs(row[below]) : 0;
            for (int c = 0; c < below; c++) {
                sums[left + c] += Math.abs(row[c]);
                mirrored += Math.abs(row[c]);
            }
            sums[i] += mirrored;
        }
    }

    private static void read(Tensor tile, int row, double[] values, int count) {
        int start = Storage.offset(tile) + row * Storage.stride(tile, 0);
        Conversions.toDoubles(tile.dtype(), Storage.array(tile), start, Storage.stride(tile, 1), values, 0, count);
    }
}
