package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;

/** Solves with a triangular matrix. */
public final class TriangularSystems {
    private TriangularSystems() {}

    /**
     * Returns {@code inv(A) B} for a triangle of A.
     *
     * @param first where A starts on the diagonal of the user's matrix, for errors
     */
    public static Tensor solve(Triangle triangle, Tensor a, Tensor b, long first) {
        try (Workspace workspace = new Workspace(a.dtype())) {
            Matrix staged = workspace.stage(a);
            if (!triangle.isUnit()) {
                requireInvertible(staged, first);
            }
            Matrix x = workspace.stage(b);
            Blas.trsm(triangle, staged, x);
            return x.toTensorAsStored();
        }
    }

    static void requireInvertible(Matrix triangle, long first) {
        for (int i = 0; i < triangle.rows(); i++) {
            if (triangle.get(i, i) == 0) {
                throw Kind.SINGULAR.error(
                        "the matrix is singular: its triangular factor has 0 at [%d, %d]", first + i, first + i);
            }
        }
    }
}
