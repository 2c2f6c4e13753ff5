package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.List;

/**
 * One panel of the reduction of a symmetric float64 matrix to a band, which is as wide as its strips of rows are high.
 *
 * <pre>
 * Q R = the first strip's columns beyond its diagonal block, transposed        with Q = I - U T U'
 * A   = Q' A Q = A - U W' - W U'                                               with W = X - U T' U' X / 2, X = A U T
 * </pre>
 *
 * A strip holds its rows of what remains of A, and after them its rows of {@code A U}.
 *
 * @param u see {@link UnitReflectors}
 * @param band the diagonal block above R
 */
public record BandPanel(Tensor u, Tensor band) {
    /** Factors a strip that starts with its diagonal block. */
    public static BandPanel of(Tensor strip) {
        int width = strip.shape().intSize(0);
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix columns = workspace.stageRowMajor(strip).transposed();
            Matrix below = columns.rows(width, columns.rows() - width);
            int count = Math.min(width, below.rows());
            Matrix u = workspace.matrix(below.rows(), count);
            if (count > 0) {
                Matrix tau = workspace.matrix(count, 1);
                Lapack.geqrf(below, tau);
                UnitReflectors.fromPacked(u.load(below.columns(0, count)), tau);
                below.rows(0, count).keepUpper();
            }
            return new BandPanel(u.toTensor(), columns.rows(0, width + count).toTensor());
        }
    }

    /** Returns W from U and {@code A U}. */
    public static Tensor partner(Tensor u, Tensor product) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix vectors = workspace.stage(u);
            Matrix x = workspace.stage(product);
            Matrix coupling = UnitReflectors.coupling(workspace, vectors);
            Blas.trsm(Triangle.UNIT_LOWER, coupling, x.transposed());
            Matrix small = workspace.matrix(vectors.columns(), vectors.columns());
            Blas.gemm(1, vectors.transposed(), x, 0, small);
            Blas.trsm(Triangle.UNIT_LOWER, coupling, small);
            Blas.gemm(-0.5, vectors, small, 1, x);
            return x.toTensor();
        }
    }

    /**
     * Returns strips of {@code A - U W' - W U'}, each followed by its product with the next panel's reflectors.
     *
     * @param firstRows where each strip starts among the rows of U, which are also its columns
     */
    public static List<Tensor> update(List<Tensor> strips, int[] firstRows, Tensor u, Tensor w, Tensor next) {
        int order = u.shape().intSize(0);
        int rank = u.shape().intSize(1);
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix wuw = workspace.spacedRowMajor(order, 3 * rank);
            wuw.columns(0, rank).load(w);
            wuw.columns(rank, rank).load(u);
            wuw.columns(2 * rank, rank).load(w);
            Matrix reflectors = workspace.stage(next);
            List<Tensor> updated = new ArrayList<>();
            for (Tensor strip : strips) {
                try (Workspace own = workspace.nested()) {
                    Matrix rows = own.spacedRowMajor(strip.shape().intSize(0), order + reflectors.columns());
                    Matrix a = rows.columns(0, order).load(strip);
                    Matrix uw = wuw.block(firstRows[updated.size()], rank, a.rows(), 2 * rank);
                    Blas.gemm(-1, uw, wuw.columns(0, 2 * rank).transposed(), 1, a);
                    if (!reflectors.isEmpty()) {
                        Blas.gemm(1, a, reflectors, 0, rows.columns(order, reflectors.columns()));
                    }
                    updated.add(rows.toTensor());
                }
            }
            return updated;
        }
    }
}
