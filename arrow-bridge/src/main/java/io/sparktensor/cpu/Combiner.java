package io.sparktensor.cpu;

import io.sparktensor.program.Reduction;

/** Merges runs of partial results, which are doubles or longs, by one kind of reduction. */
final class Combiner {
    private final Reduction reduction;
    private final Kernel kernel;
    private final Tile out;
    private final Tile left;
    private final Tile right;

    Combiner(Reduction reduction, Lane lane, Kernels kernels) {
        this.reduction = reduction;
        this.kernel = kernels.primitive(reduction.combiner(), lane);
        this.out = new Tile(lane);
        this.left = new Tile(lane);
        this.right = new Tile(lane);
    }

    /** Stores in a run of the target what two runs combine to. The first may be that very run. */
    void combine(Object target, int at, Object first, int from, Object second, int start, int count) {
        int whole = count & -Kernel.GROUP;
        if (whole > 0) {
            out.pointAt(target, at);
            left.pointAt(first, from);
            right.pointAt(second, start);
            kernel.run(out, left, right, right, whole);
        }
        if (target instanceof double[] results) {
            for (int i = whole; i < count; i++) {
                results[at + i] = combine(reduction, ((double[]) first)[from + i], ((double[]) second)[start + i]);
            }
        } else {
            for (int i = whole; i < count; i++) {
                ((long[]) target)[at + i] = combine(((long[]) first)[from + i], ((long[]) second)[start + i]);
            }
        }
    }

    /** Merges each of some adjacent [rows, width] slabs, row after row, into the next {@code width} totals. */
    void mergeRows(Object totals, int at, Object values, int from, int slabs, int rows, int width) {
        for (int slab = 0; slab < slabs; slab++) {
            for (int column = 0; column < width; column++) {
                int total = at + slab * width + column;
                int first = from + slab * rows * width + column;
                if (totals instanceof double[] results) {
                    results[total] = fold(results[total], (double[]) values, first, rows, width);
                } else if (totals instanceof long[] results) {
                    results[total] = fold(results[total], (long[]) values, first, rows, width);
                }
            }
        }
    }

    /** Lets go of the caller's arrays. */
    void release() {
        out.clear();
        left.clear();
        right.clear();
    }

    private double fold(double start, double[] values, int first, int count, int stride) {
        double result = start;
        for (int i = 0, at = first; i < count; i++, at += stride) {
            result = combine(reduction, result, values[at]);
        }
        return result;
    }

    private long fold(long start, long[] values, int first, int count, int stride) {
        long result = start;
        for (int i = 0, at = first; i < count; i++, at += stride) {
            result = combine(result, values[at]);
        }
        return result;
    }

    static double combine(Reduction reduction, double x, double y) {
        if (reduction == Reduction.SUM) {
            return x + y;
        }
        return reduction == Reduction.PRODUCT
                ? x * y
                : reduction == Reduction.MAXIMUM ? Math.max(x, y) : Math.min(x, y);
    }

    private long combine(long x, long y) {
        if (reduction == Reduction.SUM) {
            return x + y;
        }
        return reduction == Reduction.PRODUCT
                ? x * y
                : reduction == Reduction.MAXIMUM ? Math.max(x, y) : Math.min(x, y);
    }
}
