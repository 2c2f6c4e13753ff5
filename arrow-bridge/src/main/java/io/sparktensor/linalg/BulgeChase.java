package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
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
            Matrix kept = workspace.matrix(order - firstSweep + width, 1);
            Tensor reflectors = Tensor.zeros(DType.FLOAT64, sweeps, kept.rows());
            for (int done = 0; done < sweeps; done++) {
                sweep(storage.sheared(order), firstSweep + done, vectors, kept.fill(0));
                kept.transposed().storeIn(Matrices.rows(reflectors, done, 1));
            }
            return new BulgeChase(storage.transposed().toTensor(), reflectors);
        }
    }

    /** Returns the eigensystem of the tridiagonal matrix that all sweeps leave. */
    public static TridiagonalEigen solve(Tensor state) {
        return TridiagonalEigen.of(
                Matrices.columns(state, 0, 1).toDoubleArray(),
                Matrices.columns(state, 1, 1).toDoubleArray());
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

    private static void sweep(Matrix a, int column, Matrix vectors, Matrix reflectors) {
        int width = vectors.rows();
        for (int top = column + 1, at = 0; top < a.rows(); top += width, at += width) {
            int height = Math.min(width, a.rows() - top);
            Matrix u = reflectors.rows(at, height);
            if (at == 0) {
                Matrix x = a.block(top, column, height, 1);
                setCleared(x, UnitReflectors.fromColumn(u.load(x)));
            } else {
                moveBulge(a.block(top, top - width, height, width), reflectors.rows(at - width, width), u, vectors);
            }
            Matrix diagonal = a.block(top, top, height, height);
            if (column == 0) {
                diagonal.mirrorLower();
            } else {
                // The sweep before left this block symmetric, but for its last row, which was then beyond it.
                diagonal.block(0, height - 1, height - 1, 1)
                        .load(diagonal.block(height - 1, 0, 1, height - 1).transposed());
            }
            reflectBothSides(diagonal, u, vectors.rows(0, height));
        }
    }

    /** Sets {@code B = (I - u u') B (I - v v')}, for the u that clears the first column, in one update of rank 2. */
    private static void moveBulge(Matrix b, Matrix v, Matrix u, Matrix vectors) {
        Matrix left = vectors.block(0, 0, b.rows(), 2);
        Matrix right = vectors.columns(2, 2);
        Matrix y = left.columns(0, 1);
        Matrix z = right.columns(1, 1);
        Blas.gemm(1, b, v, 0, y);
        Blas.gemm(-1, y, v.rows(0, 1), 1, u.load(b.columns(0, 1)));
        double image = UnitReflectors.fromColumn(u);
        Blas.gemm(1, b.transposed(), u, -Blas.dot(u, y), z.load(v));
        left.columns(1, 1).load(u);
        right.columns(0, 1).load(v);
        Blas.gemm(-1, left, right.transposed(), 1, b);
        setCleared(b.columns(0, 1), image);
    }

    /** Sets {@code D = D - u p' - p u'}, with {@code p = D u - u (u'D u) / 2}. */
    private static void reflectBothSides(Matrix d, Matrix u, Matrix vectors) {
        Matrix product = vectors.columns(3, 1);
        Blas.gemm(1, d, u, 0, product);
        Matrix p = vectors.columns(1, 1).load(u);
        Matrix one = vectors.block(0, 0, 1, 1).fill(1);
        Blas.gemm(1, product, one, -Blas.dot(u, product) / 2, p);
        vectors.columns(0, 1).load(u);
        vectors.columns(2, 1).load(u);
        Blas.gemm(-1, vectors.columns(0, 2), vectors.columns(1, 2).transposed(), 1, d);
    }

    private static void setCleared(Matrix column, double first) {
        column.fill(0).set(0, 0, first);
    }
}
