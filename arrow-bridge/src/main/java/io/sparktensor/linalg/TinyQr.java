package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import java.util.Optional;

/** Householder's R in plain loops, for a block so small that staging it and calling LAPACK would take longer. */
public final class TinyQr {
    private static final long MOST_WORK = 1 << 16;

    /** Between this and its inverse no square overflows, and none that underflows matters. */
    private static final double LARGEST_SQUARE = 0x1p800;

    private TinyQr() {}

    /** Returns R as {@link TallQr} does, or nothing if the matrix is large or would need scaling. */
    public static Optional<Tensor> r(Tensor matrix) {
        int rows = matrix.shape().intSize(0);
        int width = matrix.shape().intSize(1);
        if ((long) rows * width * width > MOST_WORK) {
            return Optional.empty();
        }
        double[] values = matrix.toDoubleArray();
        double[][] columns = new double[width][rows];
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < width; column++) {
                columns[column][row] = values[row * width + column];
            }
        }
        int steps = Math.min(rows, width);
        double[] r = new double[steps * width];
        for (int step = 0; step < steps; step++) {
            if (!reflect(columns, step)) {
                return Optional.empty();
            }
            double sign = columns[step][step] < 0 ? -1 : 1;
            for (int column = step; column < width; column++) {
                // Adding 0 turns -0 into 0.
                r[step * width + column] = sign * columns[column][step] + 0.0;
                if (!Double.isFinite(r[step * width + column])) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(Storage.wrap(DType.FLOAT64, Shape.of(steps, width), r));
    }

    /** Leaves a row of R in its place, and tells whether the column's size allowed that. */
    private static boolean reflect(double[][] columns, int step) {
        double[] v = columns[step];
        boolean isZeroBelow = true;
        for (int i = step + 1; isZeroBelow && i < v.length; i++) {
            isZeroBelow = v[i] == 0;
        }
        if (isZeroBelow) {
            return true;
        }
        double square = dot(v, v, step);
        if (!(square < LARGEST_SQUARE && square > 1 / LARGEST_SQUARE)) {
            return false;
        }
        double diagonal = -Math.copySign(Math.sqrt(square), v[step]);
        double tau = (diagonal - v[step]) / diagonal;
        double scale = 1 / (v[step] - diagonal);
        for (int i = step + 1; i < v.length; i++) {
            v[i] *= scale;
        }
        v[step] = 1;
        for (int column = step + 1; column < columns.length; column++) {
            double[] other = columns[column];
            double factor = tau * dot(v, other, step);
            for (int i = step; i < v.length; i++) {
                other[i] -= factor * v[i];
            }
        }
        v[step] = diagonal;
        return true;
    }

    /** Two sums, so that an addition need not wait for the one before. */
    private static double dot(double[] left, double[] right, int from) {
        double even = 0;
        double odd = 0;
        int i = from;
        for (; i + 1 < left.length; i += 2) {
            even += left[i] * right[i];
            odd += left[i + 1] * right[i + 1];
        }
        return even + odd + (i < left.length ? left[i] * right[i] : 0);
    }
}
