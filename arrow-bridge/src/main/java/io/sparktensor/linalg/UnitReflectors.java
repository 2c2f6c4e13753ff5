package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import java.util.Arrays;

/**
 * Householder reflectors as columns u of norm 0 or the root of 2, so that each is {@code I - u u'}. Their product from
 * left to right is {@code I - U T U'}, where the inverse of T is the unit upper triangle of {@code U'U}.
 */
public final class UnitReflectors {
    /** In a matrix that is scaled to about 1, this is far below rounding, and its square is still a normal number. */
    private static final double NEGLIGIBLE = 1e-150;

    private UnitReflectors() {}

    /** Overwrites Z with the product of the reflectors and Z. */
    public static void apply(Matrix u, Matrix z) {
        if (u.isEmpty()) {
            return;
        }
        try (Workspace workspace = z.workspace().nested()) {
            Matrix coupling = coupling(workspace, u);
            Matrix w = workspace.spacedRowMajor(u.columns(), z.columns());
            if (u.rows() < z.columns()) {
                // The triangle is small and well conditioned, and trmm is much faster than trsm.
                Lapack.trtri(Triangle.UNIT_LOWER, coupling);
                Matrix solved = workspace.matrix(u.rows(), u.columns()).load(u).transposed();
                Blas.trmm(Triangle.UNIT_UPPER, coupling.transposed(), solved);
                Blas.gemm(1, solved, z, 0, w);
            } else {
                Blas.gemm(1, u.transposed(), z, 0, w);
                Blas.trsm(Triangle.UNIT_UPPER, coupling.transposed(), w);
            }
            Blas.gemm(-1, u, w, 1, z);
        }
    }

    /** Returns the lower triangle of {@code U'U}. */
    static Matrix coupling(Workspace workspace, Matrix u) {
        Matrix gram = workspace.spaced(u.columns(), u.columns());
        Blas.syrk(1, u.transposed(), 0, gram);
        return gram;
    }

    /** Converts LAPACK's packed reflectors in place. */
    public static Matrix fromPacked(Matrix packed, Matrix tau) {
        packed.keepLower();
        for (int j = 0; j < packed.columns(); j++) {
            packed.set(j, j, 1);
            Blas.scale(Math.sqrt(tau.get(j, 0)), packed.columns(j, 1));
        }
        return packed;
    }

    /** Overwrites a column with the reflector that clears all but its first element, and returns what that becomes. */
    static double fromColumn(double[] x) {
        double first = x[0];
        double tail = Math.sqrt(Vectors.dot(x, 1, x, 1, x.length - 1));
        if (tail < NEGLIGIBLE) {
            Arrays.fill(x, 0);
            return first;
        }
        double image = -Math.copySign(Math.sqrt(first * first + tail * tail), first);
        double scale = 1 / Math.sqrt(image * (image - first));
        x[0] = first - image;
        for (int i = 0; i < x.length; i++) {
            x[i] *= scale;
        }
        return image;
    }
}
