package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.spark.tile.Region;
import java.io.Serializable;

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

    /** Returns the tile row that a step solves: from the top for a lower triangle, else from the bottom. */
    int row(int step, int steps) {
        return triangle().isUpper() ? steps - 1 - step : step;
    }

    /** Returns the tile rows that are solved after a given one. */
    Region after(int k) {
        boolean upper = triangle().isUpper();
        return (i, j) -> upper ? i < k : i > k;
    }
}
