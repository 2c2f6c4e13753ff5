package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.spark.tile.Region;
import java.io.Serializable;
import java.util.stream.IntStream;

/** One substitution: with a triangle of a matrix as it is stored, or with the transpose of that triangle. */
record Sweep(Triangle stored, boolean transposed) implements Serializable {
    static Sweep with(Triangle stored) {
        return new Sweep(stored, false);
    }

    static Sweep withTransposeOf(Triangle stored) {
        return new Sweep(stored, true);
    }

    /** Returns the sweep with the transpose of this one's triangle. */
    Sweep flipped() {
        return new Sweep(stored, !transposed);
    }

    /** Returns the triangle that is solved with. */
    Triangle triangle() {
        return transposed ? stored.transposed() : stored;
    }

    /** Returns a range of numbers in the order of the sweep: ascending for a lower triangle, else descending. */
    int[] order(int first, int end) {
        return IntStream.range(first, end)
                .map(i -> triangle().isUpper() ? first + end - 1 - i : i)
                .toArray();
    }

    /** Returns the tile rows that are solved after those of a range. */
    Region after(int first, int end) {
        boolean upper = triangle().isUpper();
        return (i, j) -> upper ? i < first : i >= end;
    }
}
