package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import java.util.Optional;

/**
 * The fast path of {@link TallQr}: R as the Cholesky factor of {@code A'A}, for half of Householder's flops, and Q as
 * {@code A inv(R)}. Both lose accuracy as 1 over the least eigenvalue of {@code A'A} with its diagonal scaled to ones,
 * so both are used only where that eigenvalue is shown to be large enough that the loss stays within a few roundings of
 * the input's dtype.
 */
final class CholeskyQr {
    private static final double LEAST_EIGENVALUE_FLOAT64 = 0.125;

    /** Sums are in float64, which leaves 29 bits to lose. */
    private static final double LEAST_EIGENVALUE_FLOAT32 = 1e-6;

    /** Small blocks gain nothing, and nearly square ones are never conditioned well enough. */
    private static final int LEAST_ELEMENTS = 1 << 14;

    private static final int LEAST_ASPECT = 4;

    /** Up to this width gemm, which then packs nothing, is twice as fast as the routines that skip a triangle. */
    private static final int NARROW = 20;

    private CholeskyQr() {}

    /**
     * Returns R, or nothing if the guard refuses, which usually happens after one panel.
     *
     * @param targets how many of the last columns are right-hand sides. A good fit makes those nearly dependent on the
     *     others, so the first panel's fit is subtracted from them, and added back to R.
     */
    static Optional<Matrix> r(Workspace workspace, RowBlock block, int targets, DType precision) {
        if (!isWorthTrying(block)) {
            return Optional.empty();
        }
        int columns = block.columns();
        int leading = columns - targets;
        int height = Math.min(block.rows(), PanelTree.panelHeight(columns));
        double least = leastEigenvalue(precision);
        Matrix buffer = workspace.rowMajor(height, columns);
        Matrix gram = workspace.matrix(columns, columns).fill(0);
        Matrix fit = workspace.matrix(leading, targets);
        for (int row = 0; row < block.rows(); row += height) {
            Matrix panel = block.load(row, buffer.rows(0, Math.min(height, block.rows() - row)));
            if (row == 0 && targets > 0 && !fit(panel, fit)) {
                return Optional.empty();
            }
            Blas.gemm(-1, panel.columns(0, leading), fit, 1, panel.columns(leading, targets));
            if (columns <= NARROW) {
                Blas.gemm(1, panel.transposed(), panel, 1, gram);
            } else {
                Blas.syrk(1, panel.transposed(), 1, gram);
            }
            if (row == 0 && height < block.rows() && !hasEigenvaluesAbove(gram, least / 2)) {
                return Optional.empty();
            }
        }
        if (!hasEigenvaluesAbove(gram, least) || !factor(gram)) {
            return Optional.empty();
        }
        Matrix r = gram.transposed().keepUpper();
        Blas.gemm(1, r.block(0, 0, leading, leading), fit, 1, r.block(0, leading, leading, targets));
        return Optional.of(r);
    }

    /** Tells whether {@code A inv(R)} is accurate, however R was found. True of every R that {@link #r} gives. */
    static boolean canInvert(RowBlock block, Matrix r, DType precision) {
        if (!isWorthTrying(block)) {
            return false;
        }
        try (Workspace workspace = r.workspace().nested()) {
            Matrix gram = workspace.matrix(r.columns(), r.columns());
            Blas.syrk(1, r.transposed(), 0, gram);
            return hasEigenvaluesAbove(gram, leastEigenvalue(precision) / 2);
        }
    }

    /** Hands over {@code A inv(R) W} a panel at a time, and returns the sum of its squares. */
    static double multiply(RowBlock block, Matrix r, Matrix w, PanelTree.Panels sink) {
        try (Workspace workspace = r.workspace().nested()) {
            Matrix coefficients = workspace.matrix(w.rows(), w.columns()).load(w);
            Blas.trsm(Triangle.UPPER, r, coefficients);
            // For Q itself W is a triangle, which halves the product.
            boolean triangular = r.columns() > NARROW && isUpperTriangular(coefficients);
            int height = Math.min(block.rows(), PanelTree.panelHeight(r.columns()) / 2);
            Matrix inputs = workspace.rowMajor(height, r.columns());
            Matrix outputs = triangular ? inputs : workspace.rowMajor(height, w.columns());
            double squares = 0;
            for (int row = 0; row < block.rows(); row += height) {
                int count = Math.min(height, block.rows() - row);
                Matrix panel = block.load(row, inputs.rows(0, count));
                Matrix product = outputs.rows(0, count);
                if (triangular) {
                    Blas.trmm(Triangle.LOWER, coefficients.transposed(), panel.transposed());
                } else {
                    Blas.gemm(1, panel, coefficients, 0, product);
                }
                squares += Blas.squareSum(product);
                sink.transfer(row, product);
            }
            return squares;
        }
    }

    private static boolean isWorthTrying(RowBlock block) {
        return block.rows() / LEAST_ASPECT >= block.columns()
                && (long) block.rows() * block.columns() >= LEAST_ELEMENTS;
    }

    private static double leastEigenvalue(DType precision) {
        return precision == DType.FLOAT32 ? LEAST_EIGENVALUE_FLOAT32 : LEAST_EIGENVALUE_FLOAT64;
    }

    /** Solves the panel's normal equations. Any answer serves: the guard judges the outcome. */
    private static boolean fit(Matrix panel, Matrix fit) {
        try (Workspace workspace = panel.workspace().nested()) {
            Matrix a = panel.columns(0, fit.rows());
            Matrix gram = workspace.matrix(fit.rows(), fit.rows());
            Blas.syrk(1, a.transposed(), 0, gram);
            Blas.gemm(1, a.transposed(), panel.columns(fit.rows(), fit.columns()), 0, fit);
            if (!factor(gram)) {
                return false;
            }
            Blas.trsm(Triangle.LOWER, gram, fit);
            Blas.trsm(Triangle.UPPER, gram.transposed(), fit);
            return true;
        }
    }

    /** The eigenvalues of the scaled matrix pass a bound if it stays positive definite with that much taken off. */
    private static boolean hasEigenvaluesAbove(Matrix gram, double bound) {
        try (Workspace workspace = gram.workspace().nested()) {
            Matrix shifted = workspace.matrix(gram.rows(), gram.rows()).load(gram);
            for (int i = 0; i < gram.rows(); i++) {
                double square = gram.get(i, i);
                if (!Double.isFinite(square) || square < Vectors.LEAST_SQUARE || square > Vectors.MOST_SQUARE) {
                    return false;
                }
                shifted.set(i, i, square * (1 - bound));
            }
            return factor(shifted);
        }
    }

    private static boolean factor(Matrix gram) {
        return Lapack.potrf(gram) == 0;
    }

    private static boolean isUpperTriangular(Matrix matrix) {
        if (matrix.rows() != matrix.columns()) {
            return false;
        }
        for (int column = 0; column < matrix.columns(); column++) {
            if (Blas.absoluteSum(matrix.block(column + 1, column, matrix.rows() - column - 1, 1)) != 0) {
                return false;
            }
        }
        return true;
    }
}
