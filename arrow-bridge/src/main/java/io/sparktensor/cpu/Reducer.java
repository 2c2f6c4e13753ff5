package io.sparktensor.cpu;

import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;
import java.util.Arrays;

/**
 * Reduces a program's result as it is computed, one [length, inner] slab after another. Elements are only ever combined
 * run with run, in an order that follows from length and inner alone, so neither strides nor the vector width can change
 * a bit. It belongs to one thread.
 */
final class Reducer {
    /** Fewer elements than this are not worth halving once more. */
    private static final int SHORTEST_HALVED = 2 * Kernel.GROUP;

    private final Reduction reduction;
    private final Combiner combiner;
    private final Object partial;

    Reducer(Reduction reduction, Lane lane, Kernels kernels) {
        this.reduction = reduction;
        this.combiner = new Combiner(reduction, lane, kernels);
        this.partial = Storage.newArray(lane.dtype(), Tile.CAPACITY);
    }

    void reduce(TileProgram program, ReductionLayout layout, Tensor result) {
        Scalar identity = reduction.identity(result.dtype());
        Object totals = Storage.array(result);
        if (totals instanceof double[] doubles) {
            Arrays.fill(doubles, identity.asDouble());
        } else {
            Arrays.fill((long[]) totals, identity.asLong());
        }
        if (layout.arranged().count() == 0) {
            return;
        }
        try {
            if (layout.length() * layout.inner() <= Tile.CAPACITY) {
                smallSlabs(program, layout.outer(), layout.length(), layout.inner(), totals);
            } else if (layout.inner() <= Tile.CAPACITY / 2) {
                narrowSlabs(program, layout.outer(), layout.length(), layout.inner(), totals);
            } else {
                wideSlabs(program, layout.outer(), layout.length(), layout.inner(), totals);
            }
        } finally {
            combiner.release();
        }
    }

    /** A tile holds whole slabs. */
    private void smallSlabs(TileProgram program, int outer, int length, int inner, Object totals) {
        int size = length * inner;
        Tile tile = program.result;
        for (int first = 0, slabs; first < outer; first += slabs) {
            slabs = Math.min(Tile.CAPACITY / size, outer - first);
            program.run(first * size, slabs * size);
            if (size < SHORTEST_HALVED) {
                combiner.mergeRows(totals, first * inner, tile.array(), tile.offset, slabs, length, inner);
                continue;
            }
            for (int slab = 0; slab < slabs; slab++) {
                halve(tile.array(), tile.offset + slab * size, length, inner, totals, (first + slab) * inner);
            }
        }
    }

    /** A tile holds whole rows, and each of its places collects a partial result of its own. */
    private void narrowSlabs(TileProgram program, int outer, int length, int inner, Object totals) {
        int size = length * inner;
        int rows = Tile.CAPACITY / inner;
        int full = rows * inner;
        Tile tile = program.result;
        for (int slab = 0; slab < outer; slab++) {
            program.run(slab * size, full);
            System.arraycopy(tile.array(), tile.offset, partial, 0, full);
            for (int done = full, count; done < size; done += count) {
                count = Math.min(full, size - done);
                program.run(slab * size + done, count);
                combiner.combine(partial, 0, partial, 0, tile.array(), tile.offset, count);
            }
            halve(partial, 0, rows, inner, totals, slab * inner);
        }
    }

    /** A tile holds a part of one row. */
    private void wideSlabs(TileProgram program, int outer, int length, int inner, Object totals) {
        Tile tile = program.result;
        for (int row = 0; row < outer * length; row++) {
            int first = row / length * inner;
            for (int done = 0, count; done < inner; done += count) {
                count = Math.min(Tile.CAPACITY, inner - done);
                program.run(row * inner + done, count);
                combiner.combine(totals, first + done, totals, first + done, tile.array(), tile.offset, count);
            }
        }
    }

    /** Merges [length, inner] values into totals, by laying their later rows onto their earlier ones again and again. */
    private void halve(Object values, int offset, int length, int inner, Object totals, int at) {
        Object source = values;
        int from = offset;
        int rows = length;
        while (rows > 1 && rows * inner >= SHORTEST_HALVED) {
            // The rows that stay are a power of two, so that all later runs are whole groups.
            int kept = Integer.highestOneBit(rows - 1);
            int paired = (rows - kept) * inner;
            combiner.combine(partial, 0, source, from, source, from + kept * inner, paired);
            if (source != partial && paired < kept * inner) {
                System.arraycopy(source, from + paired, partial, paired, kept * inner - paired);
            }
            source = partial;
            from = 0;
            rows = kept;
        }
        if (rows == 1) {
            combiner.combine(totals, at, totals, at, source, from, inner);
        } else {
            combiner.mergeRows(totals, at, source, from, 1, rows, inner);
        }
    }
}
