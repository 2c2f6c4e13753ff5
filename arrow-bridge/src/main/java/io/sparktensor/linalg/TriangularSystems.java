package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.function.IntToDoubleFunction;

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
            return solve(triangle, a, workspace.stage(b), first).toTensorAsStored();
        }
    }

    /** As {@link #solve(Triangle, Tensor, Tensor, long)}, in place. */
    public static Matrix solve(Triangle triangle, Tensor a, Matrix b, long first) {
        try (Workspace workspace = b.workspace().nested()) {
            Matrix staged = workspace.stage(a);
            if (!triangle.isUnit()) {
                requireInvertible(staged, first);
            }
            Blas.trsm(triangle, staged, b);
            return b;
        }
    }

    /** Refuses a triangle with a zero on this diagonal. */
    public static void requireInvertible(double[] diagonal) {
        requireNoZero(i -> diagonal[i], diagonal.length, 0);
    }

    static void requireInvertible(Matrix triangle, long first) {
        requireNoZero(i -> triangle.get(i, i), triangle.rows(), first);
    }

    private static void requireNoZero(IntToDoubleFunction diagonal, int order, long first) {
        for (int i = 0; i < order; i++) {
            if (diagonal.applyAsDouble(i) == 0) {
                throw Kind.SINGULAR.error(
                        "the matrix is singular: its triangular factor has 0 at [%d, %d]", first + i, first + i);
            }
        }
    }
}
