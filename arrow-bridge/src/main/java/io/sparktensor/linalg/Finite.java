package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.util.Optional;

/** Finds NaN and infinities, which LAPACK's routines pass over in silence or loop on. */
public final class Finite {
    private Finite() {}

    public static boolean all(Matrix matrix) {
        return firstOther(matrix).isEmpty();
    }

    /** Refuses a matrix with NaN or an infinity, naming the place of the first. */
    public static void require(Matrix matrix, String name) {
        require(matrix, name, 0, 0);
    }

    /** As {@link #require(Matrix, String)}, for a block that starts at a given place in the user's matrix. */
    public static void require(Matrix block, String name, long firstRow, long firstColumn) {
        firstOther(block).ifPresent(place -> {
            throw refusal(name, block.get(place[0], place[1]), firstRow + place[0], firstColumn + place[1]);
        });
    }

    public static TensorException refusal(String name, double value, long row, long column) {
        return Kind.ARGUMENT.error("%s has %s at [%d, %d], but must be finite", name, value, row, column);
    }

    /** Returns the row and column of the first element, in row-major order, that is not finite. */
    public static Optional<int[]> firstOther(Matrix matrix) {
        // The vectorized sum settles nearly every case; it can also overflow on finite values.
        if (Double.isFinite(Blas.absoluteSum(matrix))) {
            return Optional.empty();
        }
        for (int row = 0; row < matrix.rows(); row++) {
            for (int column = 0; column < matrix.columns(); column++) {
                if (!Double.isFinite(matrix.get(row, column))) {
                    return Optional.of(new int[] {row, column});
                }
            }
        }
        return Optional.empty();
    }
}
