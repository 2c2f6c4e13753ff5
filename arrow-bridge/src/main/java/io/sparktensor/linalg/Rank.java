package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import java.util.Arrays;

/** The numerical rank and condition of a matrix, from its singular values in descending order. */
public final class Rank {
    /** No sum in a factorization is much longer than this, however many rows there are. */
    private static final int LONGEST_SUM = 1024;

    private static final int LEAST_ROUNDINGS = 8;

    private Rank() {}

    /**
     * Returns the fraction of the largest singular value at or below which another counts as zero. It does not grow
     * with the rows as NumPy's does, which reaches 1 in float32 at 8.4 million. A float32 matrix is factored in float64,
     * so only the rounding of its own elements counts.
     */
    public static double cutoff(DType dtype, long rows, long columns) {
        long shorter = Math.min(rows, columns);
        double roundings = dtype == DType.FLOAT32
                ? Math.sqrt((double) shorter)
                : (double) Math.max(shorter, Math.min(Math.max(rows, columns), LONGEST_SUM));
        return Precision.ulp(dtype) * Math.max(LEAST_ROUNDINGS, roundings);
    }

    public static int of(double[] singularValues, double cutoff) {
        return (int) Arrays.stream(singularValues)
                .filter(value -> value > cutoff * singularValues[0])
                .count();
    }

    /** Returns the largest value over the smallest: infinity for a singular matrix, 1 for an empty one. */
    public static double condition(double[] singularValues) {
        if (singularValues.length == 0) {
            return 1;
        }
        double smallest = singularValues[singularValues.length - 1];
        return smallest == 0 ? Double.POSITIVE_INFINITY : singularValues[0] / smallest;
    }

    /** Returns a float64 copy whose columns, unless zero, have norm 1, so that their units do not decide the rank. */
    public static Tensor withUnitColumns(Tensor matrix) {
        double[] norms = Matrices.columnNorms(matrix);
        double[] values = matrix.toDoubleArray();
        Arrays.setAll(values, i -> values[i] == 0 ? 0 : values[i] / norms[i % norms.length]);
        return Storage.wrap(DType.FLOAT64, matrix.shape(), values);
    }
}
