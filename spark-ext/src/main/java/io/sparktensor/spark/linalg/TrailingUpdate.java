package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** The update of a column of tiles by a panel, which is where the factorizations and solves spend their time. */
final class TrailingUpdate {
    /** Puts the tile of a row into a workspace. */
    interface Stager {
        Matrix stage(Workspace workspace, int i);
    }

    private TrailingUpdate() {}

    /** Returns {@code C(i) - A(i) B} for each of the rows. */
    static List<Tensor> subtract(int[] rows, IntFunction<Tensor> c, IntFunction<Tensor> a, Tensor b) {
        try (Workspace workspace = new Workspace(b.dtype())) {
            return subtract(rows, (own, i) -> own.stage(c.apply(i)), a, workspace.stage(b));
        }
    }

    static List<Tensor> subtract(int[] rows, Stager c, IntFunction<Tensor> a, Matrix b) {
        List<Tensor> updated = new ArrayList<>();
        for (int i : rows) {
            try (Workspace workspace = b.workspace().nested()) {
                Matrix tile = c.stage(workspace, i);
                Blas.gemm(-1, workspace.stage(a.apply(i)), b, 1, tile);
                updated.add(tile.toTensorAsStored());
            }
        }
        return updated;
    }
}
