package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;

/** Products of a tile with a few columns, whose time goes to reading the tile. */
public final class ThinProduct {
    /** Up to so many columns are thin. */
    public static final int WIDEST = 32;

    /** The tile passes through scratch of this size, which stays in the L2 cache. */
    private static final int STRIP_ELEMENTS = 1 << 15;

    private ThinProduct() {}

    /** Stages columns in the layout that is the fastest for so many. */
    public static Matrix stage(Workspace workspace, Tensor x) {
        return x.shape().size(1) <= WIDEST ? workspace.stageColumnMajor(x) : workspace.stageRowMajor(x);
    }

    /** {@code C = C - A X}, for any number of columns. A is row-major, or the transpose of such a tile if it says so. */
    public static void subtract(Tensor a, boolean transposed, Matrix x, Matrix c) {
        Tensor stored = transposed ? Matrices.transposed(a) : a;
        int rows = stored.shape().intSize(0);
        int columns = stored.shape().intSize(1);
        int height = x.columns() > WIDEST ? rows : Math.min(rows, Math.max(1, STRIP_ELEMENTS / Math.max(1, columns)));
        try (Workspace workspace = c.workspace().nested()) {
            Matrix scratch = workspace.spacedRowMajor(height, columns);
            for (int top = 0; top < rows; top += height) {
                int count = Math.min(height, rows - top);
                Matrix strip = scratch.rows(0, count).load(Matrices.rows(stored, top, count));
                if (transposed) {
                    Blas.gemm(-1, strip.transposed(), x.rows(top, count), 1, c);
                } else {
                    Blas.gemm(-1, strip, x, 1, c.rows(top, count));
                }
            }
        }
    }
}
