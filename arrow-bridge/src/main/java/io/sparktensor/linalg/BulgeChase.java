package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import java.util.List;

/**
 * Reduces a symmetric float64 band to a tridiagonal matrix. Sweep s clears column s with one reflector. That makes a
 * bulge one bandwidth further down, whose first column the next reflector clears, and so on to the end of the band.
 * The rest of each bulge is left to later sweeps.
 *
 * @param state the band with its bulges: each row holds a column from its diagonal element on
 * @param reflectors a row for each sweep that was run, with its {@link UnitReflectors} one after another
 */
public record BulgeChase(Tensor state, Tensor reflectors) {
    /** Returns the state before the first sweep, from the {@linkplain BandPanel#band parts of a band}. */
    public static Tensor start(List<Tensor> parts, int order, int width) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix storage = workspace.matrix(3 * width + 1, order).fill(0);
            Matrix band = storage.sheared(order);
            int first = 0;
            for (Tensor part : parts) {
                band.block(first, first, part.shape().intSize(0), part.shape().intSize(1))
                        .load(part);
                first += width;
            }
            return storage.transposed().toTensor();
        }
    }

    /** Runs some sweeps. */
    public static BulgeChase run(Tensor state, int firstSweep, int sweeps) {
        int order = state.shape().intSize(0);
        int width = state.shape().intSize(1) / 3;
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix storage = workspace.matrix(3 * width + 1, order).load(Matrices.transposed(state));
            Matrix vectors = workspace.matrix(width, 4);
            int length = order - firstSweep + width;
            Tensor reflectors = Tensor.zeros(DType.FLOAT64, sweeps, length);
            for (int done = 0; done < sweeps; done++) {
                double[] kept = new double[length];
                sweep(storage.sheared(order), firstSweep + done, vectors, kept);
                Storage.copy(Tensor.of(kept, 1, length), Matrices.rows(reflectors, done, 1));
            }
            return new BulgeChase(storage.transposed().toTensor(), reflectors);
        }
    }

    /**
     * Overwrites Z with the product of some sweeps' reflectors and Z. Those of neighbouring sweeps at one place in the
     * band overlap, and form a block for gemm.
     */
    public static void apply(Tensor reflectors, int firstSweep, int width, Matrix z) {
        int most = Math.max(1, width / 2);
        for (int end = reflectors.shape().intSize(0); end > 0; end -= most) {
            int count = Math.min(most, end);
            Tensor group = Matrices.rows(reflectors, end - count, count);
            try (Workspace workspace = z.workspace().nested()) {
                Matrix storage = workspace.matrix(width + count + 1, count).fill(0);
                for (int top = firstSweep + end - count + 1, at = 0; top < z.rows(); top += width, at += width) {
                    storage.rows(0, width).transposed().load(Matrices.columns(group, at, width));
                    int height = Math.min(width + count, z.rows() - top);
                    UnitReflectors.apply(storage.sheared(height), z.rows(top, height));
                }
            }
        }
    }

    /** A call of BLAS costs more than a loop over one vector, so only the products with a block go there. */
    private static void sweep(Matrix a, int column, Matrix vectors, double[] reflectors) {
        int width = vectors.rows();
        double[] before = {};
        for (int top = column + 1, at = 0; top < a.rows(); top += width, at += width) {
            int height = Math.min(width, a.rows() - top);
            double[] u;
            if (at == 0) {
                Matrix x = a.block(top, column, height, 1);
                u = read(x, 0);
                setCleared(x, UnitReflectors.fromColumn(u));
            } else {
                u = moveBulge(a.block(top, top - width, height, width), before, vectors);
            }
            Matrix diagonal = a.block(top, top, height, height);
            if (column == 0) {
                diagonal.mirrorLower();
            } else {
                // The sweep before left this block symmetric, but for its last row, which was then beyond it.
                write(read(diagonal.transposed(), height - 1), diagonal, height - 1);
            }
            reflectBothSides(diagonal, u, vectors.rows(0, height));
            System.arraycopy(u, 0, reflectors, at, height);
            before = u;
        }
    }

    /** Returns the u that clears the first column of {@code B (I - v v')}, and applies both in one update of rank 2. */
    private static double[] moveBulge(Matrix b, double[] v, Matrix vectors) {
        Matrix left = vectors.block(0, 0, b.rows(), 2);
        Matrix right = vectors.columns(2, 2);
        Blas.gemm(1, b, write(v, right, 0), 0, left.columns(0, 1));
        double[] y = read(left, 0);
        double[] u = minus(read(b, 0), v[0], y);
        double image = UnitReflectors.fromColumn(u);
        Blas.gemm(1, b.transposed(), write(u, left, 1), 0, right.columns(1, 1));
        write(minus(read(right, 1), dot(u, y), v), right, 1);
        Blas.gemm(-1, left, right.transposed(), 1, b);
        setCleared(b, image);
        return u;
    }

    /** Sets {@code D = D - u p' - p u'}, with {@code p = D u - u (u'D u) / 2}. */
    private static void reflectBothSides(Matrix d, double[] u, Matrix vectors) {
        Blas.gemm(1, d, write(u, vectors, 0), 0, vectors.columns(1, 1));
        double[] product = read(vectors, 1);
        write(minus(product, dot(u, product) / 2, u), vectors, 1);
        write(u, vectors, 2);
        Blas.gemm(-1, vectors.columns(0, 2), vectors.columns(1, 2).transposed(), 1, d);
    }

    private static void setCleared(Matrix block, double first) {
        for (int i = 0; i < block.rows(); i++) {
            block.set(i, 0, i == 0 ? first : 0);
        }
    }

    private static double[] read(Matrix matrix, int column) {
        double[] values = new double[matrix.rows()];
        for (int i = 0; i < values.length; i++) {
            values[i] = matrix.get(i, column);
        }
        return values;
    }

    /** Returns the column that it has written. */
    private static Matrix write(double[] values, Matrix matrix, int column) {
        for (int i = 0; i < values.length; i++) {
            matrix.set(i, column, values[i]);
        }
        return matrix.columns(column, 1);
    }

    private static double[] minus(double[] x, double factor, double[] y) {
        for (int i = 0; i < x.length; i++) {
            x[i] -= factor * y[i];
        }
        return x;
    }

    private static double dot(double[] x, double[] y) {
        return Vectors.dot(x, 0, y, 0, x.length);
    }
}
