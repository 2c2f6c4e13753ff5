package io.sparktensor.linalg;

import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * QR of one block of rows: a node of TSQR. R is float64 for every input, has {@code min(rows, columns)} rows, and no
 * negative value on its diagonal. Q is never stored: {@link #multiplyQ} rebuilds it from the same rows.
 */
public final class TallQr {
    /** How far, in roundings of a column's norm, a second computation of R may lie from the first. */
    private static final int AGREEMENT = 64;

    private TallQr() {}

    /**
     * Returns R.
     *
     * @param targets how many of the last columns are right-hand sides, which only affects speed
     * @param precision the dtype whose accuracy is owed
     */
    public static Tensor r(RowBlock block, int targets, DType precision) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            return CholeskyQr.r(workspace, block, targets < block.columns() ? targets : 0, precision)
                    .map(Matrix::toTensor)
                    .orElseGet(() -> householderR(block));
        }
    }

    /** Returns the R of all the rows behind some R factors. The order of the list decides the last bits. */
    public static Tensor merge(List<Tensor> factors) {
        return r(RowBlock.stacked(factors), 0, DType.FLOAT64);
    }

    /** Returns {@code Q W} in the given precision, for the Q that belongs to an R from {@link #r}. */
    public static Tensor multiplyQ(RowBlock block, Tensor r, Tensor w, DType precision) {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix triangle = workspace.stage(r);
            if (w.shape().count() == 0 || !CholeskyQr.canInvert(block, triangle, precision)) {
                return householderProduct(block, r, w, precision);
            }
            Tensor product = Tensor.zeros(precision, block.rows(), w.shape().size(1));
            double squares = CholeskyQr.multiply(block, triangle, workspace.stage(w), storingIn(product));
            // An orthonormal Q keeps the norm of W; the rows of another matrix would not.
            double norm = Matrices.norm(Matrices.columnNorms(w));
            requireAgreement(
                    Math.abs(Math.sqrt(squares) - norm) <= AGREEMENT * AGREEMENT * Precision.ulp(precision) * norm);
            return product;
        }
    }

    /** Returns, for each factor of a {@link #merge} that gave R, its rows of {@code Q W}. */
    public static List<Tensor> split(List<Tensor> factors, Tensor r, Tensor w) {
        Tensor product = multiplyQ(RowBlock.stacked(factors), r, w, DType.FLOAT64);
        List<Tensor> parts = new ArrayList<>();
        long row = 0;
        for (Tensor factor : factors) {
            parts.add(Matrices.rows(product, row, factor.shape().size(0)));
            row += factor.shape().size(0);
        }
        return parts;
    }

    private static Tensor householderR(RowBlock block) {
        if (block.rows() == 0 || block.columns() == 0) {
            return Tensor.zeros(DType.FLOAT64, 0, block.columns());
        }
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix r = new PanelTree(workspace, block.rows(), block.columns(), block::loadFinite, false).r();
            if (!Finite.all(r)) {
                throw Kind.ARGUMENT.error("the norm of a column overflows float64; scale the matrix down");
            }
            return r.toTensor();
        }
    }

    private static Tensor householderProduct(RowBlock block, Tensor r, Tensor w, DType precision) {
        Tensor product = Tensor.zeros(precision, block.rows(), w.shape().size(1));
        if (w.shape().count() > 0) {
            try (Workspace workspace = new Workspace(DType.FLOAT64)) {
                PanelTree tree = new PanelTree(workspace, block.rows(), block.columns(), block::loadFinite, true);
                requireAgreement(isClose(tree.r().toTensor(), r, AGREEMENT * Precision.ulp(precision)));
                tree.multiply(workspace.stage(w), storingIn(product));
            }
        }
        return product;
    }

    private static PanelTree.Panels storingIn(Tensor product) {
        return (row, panel) -> Precision.store(panel, Matrices.rows(product, row, panel.rows()));
    }

    private static boolean isClose(Tensor again, Tensor first, double tolerance) {
        if (again.equals(first)) {
            return true;
        }
        double[] norms = Matrices.columnNorms(first);
        double[] values = first.toDoubleArray();
        double[] others = again.toDoubleArray();
        return IntStream.range(0, values.length)
                .allMatch(i -> Math.abs(values[i] - others[i]) <= tolerance * norms[i % norms.length]);
    }

    /** Not the user's error: Spark retries the task, and another executor may well agree. */
    private static void requireAgreement(boolean agrees) {
        if (!agrees) {
            throw new IllegalStateException("a block factored again no longer gives the R that was used, so Q would be"
                    + " wrong: the input changed, or the executors' processors differ. Cache the input, or set"
                    + " OPENBLAS_CORETYPE to one kernel on all executors");
        }
    }
}
