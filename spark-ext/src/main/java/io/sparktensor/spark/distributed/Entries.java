package io.sparktensor.spark.distributed;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.AxisSplit;

/** Writes entries to scattered positions of a block's array. */
final class Entries {
    private Entries() {}

    /** Copies the slices of a row-major [outer, positions, inner] array to those positions of the target's middle axis. */
    static void place(Object source, int[] positions, Object target, AxisSplit split) {
        int inner = split.inner();
        for (int outer = 0; outer < split.outer(); outer++) {
            int from = outer * positions.length;
            int base = outer * split.length();
            if (inner == 1 && source instanceof double[] values && target instanceof double[] places) {
                for (int i = 0; i < positions.length; i++) {
                    places[base + positions[i]] = values[from + i];
                }
            } else if (inner == 1 && source instanceof float[] values && target instanceof float[] places) {
                for (int i = 0; i < positions.length; i++) {
                    places[base + positions[i]] = values[from + i];
                }
            } else if (inner == 1 && source instanceof long[] values && target instanceof long[] places) {
                for (int i = 0; i < positions.length; i++) {
                    places[base + positions[i]] = values[from + i];
                }
            } else {
                for (int i = 0; i < positions.length; i++) {
                    System.arraycopy(source, (from + i) * inner, target, (base + positions[i]) * inner, inner);
                }
            }
        }
    }

    /** Adds a vector to row-major positions of a dense int64 or float64 tensor. */
    static void add(Tensor values, int[] positions, Tensor sums) {
        if (Storage.array(sums) instanceof double[] doubles) {
            double[] addends = values.toDoubleArray();
            for (int i = 0; i < positions.length; i++) {
                doubles[positions[i]] += addends[i];
            }
        } else {
            long[] longs = (long[]) Storage.array(sums);
            long[] addends = values.toLongArray();
            for (int i = 0; i < positions.length; i++) {
                longs[positions[i]] += addends[i];
            }
        }
    }
}
