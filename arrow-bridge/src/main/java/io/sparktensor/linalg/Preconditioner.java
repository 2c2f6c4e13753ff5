package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.Optional;

/**
 * An upper triangle P that makes the columns of {@code A inv(P)} nearly orthogonal: about the R of a sample of A's rows.
 * Where A's columns are nearly orthogonal already, P only takes their fit off the right-hand sides.
 *
 * @param lastColumns those of P that differ from the identity's
 */
public record Preconditioner(Tensor lastColumns) {
    /** With fewer rows for each column, a sample costs more than it saves. */
    public static final int LEAST_ASPECT = 16;

    private static final int SAMPLE_ASPECT = 6;
    private static final int LEAST_SAMPLE = 256;

    /** Nearer to dependence, the sample's Gram matrix says too little, and Y would differ from processor to processor. */
    private static final double LEAST_SAMPLE_EIGENVALUE = 1e-10;

    /** Returns the identity. */
    public static Preconditioner none(int columns) {
        return new Preconditioner(Tensor.zeros(DType.FLOAT64, columns, 0));
    }

    /** Returns the distance between the rows of the sample. It is odd, since tables often alternate kinds of rows. */
    public static long sampleStep(long rows, int columns) {
        return Math.max(2, rows / Math.max(LEAST_SAMPLE, (long) SAMPLE_ASPECT * columns) - 1) | 1;
    }

    /**
     * Returns the one for a sample's {@link CholeskyQr#gram}, or nothing if its columns look dependent.
     *
     * @param targets how many of the last columns are right-hand sides, which may depend on the others
     */
    public static Optional<Preconditioner> of(Tensor sampleGram, int targets, DType precision) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix p = workspace.stageRowMajor(sampleGram);
            int sides = targets < p.rows() ? targets : 0;
            int leading = p.rows() - sides;
            Matrix lower = p.block(0, 0, leading, leading).transposed();
            boolean orthogonal = CholeskyQr.hasEigenvaluesAbove(lower, CholeskyQr.leastEigenvalue(precision));
            if (orthogonal && sides == 0) {
                return Optional.of(none(leading));
            }
            if (!(orthogonal || CholeskyQr.hasEigenvaluesAbove(lower, LEAST_SAMPLE_EIGENVALUE))
                    || Lapack.potrf(lower) != 0) {
                return Optional.empty();
            }
            Matrix fit = p.block(0, leading, leading, sides);
            Blas.trsm(Triangle.LOWER, lower, fit);
            if (orthogonal) {
                Blas.trsm(Triangle.UPPER, lower.transposed(), fit);
            }
            p.block(leading, leading, sides, sides).identity();
            p.keepUpper();
            return Optional.of(new Preconditioner((orthogonal ? p.columns(leading, sides) : p).toTensor()));
        }
    }

    /** Returns the one for all rows, from the {@link CholeskyQr#gram} that this one gave them. */
    public Optional<Preconditioner> improved(Tensor gram, int targets, DType precision) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix g = workspace.stageRowMajor(gram).transposed().mirrorLower();
            int changed = lastColumns.shape().intSize(1);
            Matrix p = workspace.matrix(g.rows(), g.rows()).identity();
            p.columns(g.rows() - changed, changed).load(lastColumns);
            Blas.trmm(Triangle.LOWER, p.transposed(), g);
            Blas.trmm(Triangle.LOWER, p.transposed(), g.transposed());
            return of(g.toTensor(), targets, precision);
        }
    }

    /** Hands over {@code A inv(P)} a panel at a time, with the same bits each time. */
    void divide(RowBlock block, PanelTree.Panels sink) {
        int changed = lastColumns.shape().intSize(1);
        int kept = block.columns() - changed;
        int height = block.panelHeight();
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix p = workspace.stageRowMajor(lastColumns);
            // OpenBLAS solves for a column-major panel twice as fast, which more than pays for the transposition.
            Matrix buffer =
                    kept == 0 ? workspace.spaced(height, block.columns()) : workspace.rowMajor(height, block.columns());
            for (int row = 0; row < block.rows(); row += height) {
                Matrix panel = block.load(row, buffer.rows(0, Math.min(height, block.rows() - row)));
                Matrix last = panel.columns(kept, changed);
                Blas.gemm(-1, panel.columns(0, kept), p.rows(0, kept), 1, last);
                Blas.trsm(Triangle.LOWER, p.rows(kept, changed).transposed(), last.transposed());
                sink.transfer(row, panel);
            }
        }
    }

    /** Returns {@code S P} for an upper triangle S. */
    Tensor undo(Tensor s) {
        if (lastColumns.shape().count() == 0) {
            return s;
        }
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix r = workspace.stageRowMajor(s);
            Matrix last = workspace.stageRowMajor(lastColumns);
            Blas.trmm(Triangle.UPPER, r, last);
            r.columns(r.columns() - last.columns(), last.columns()).load(last);
            return r.keepUpper().toTensor();
        }
    }
}
