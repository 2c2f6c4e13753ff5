package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * {@code A = P L U} in one task.
 *
 * @param packed L below the diagonal and U on and above it
 * @param swaps see {@link Pivots}
 * @param info the 1-based position of the first zero pivot, or 0
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and it ends with its workspace
public record LocalLu(Matrix packed, int[] swaps, int info) {
    /** Factors a finite, column-major matrix in place. */
    public static LocalLu factor(Matrix a, boolean pivot) {
        int[] swaps = IntStream.rangeClosed(1, Math.min(a.rows(), a.columns())).toArray();
        if (a.isEmpty()) {
            return new LocalLu(a, swaps, 0);
        }
        if (!pivot) {
            return new LocalLu(a, swaps, eliminate(a));
        }
        return new LocalLu(a, swaps, Lapack.getrf(a, swaps));
    }

    /** Returns the error for a 1-based zero pivot. */
    public static TensorException singular(long pivot) {
        return Kind.SINGULAR.error(
                "the matrix is singular: pivot %d of its LU factorization is 0; lstsq and pinv give the answer of least norm",
                pivot);
    }

    /** Returns the error for a zero pivot where rows may not be exchanged, which a regular matrix can have too. */
    public static TensorException zeroPivot(long pivot) {
        return Kind.SINGULAR.error("pivot %d is 0: the matrix is singular, or needs pivot = true", pivot);
    }

    /** Returns A in the layout for {@link #factor}. */
    static Matrix stageFinite(Workspace workspace, Tensor a) {
        Matrix staged = workspace.stageColumnMajor(a);
        Finite.require(staged, "A");
        return staged;
    }

    /** Returns the factors of a square matrix without their row exchanges, which change no norm. */
    Factored triangles() {
        return new Triangles(Triangle.UNIT_LOWER, packed, packed);
    }

    /** Returns {@code inv(A) B}. */
    Tensor solve(Tensor b) {
        int[] order = Pivots.rowOrder(swaps, packed.rows());
        Matrix x = packed.workspace().spacedRowMajor(order.length, b.shape().intSize(1));
        for (int row = 0; row < order.length; row++) {
            x.rows(row, 1).load(Views.slice(b, 0, order[row], 1, 1));
        }
        TriangularSystems.requireInvertible(packed, 0);
        Blas.trsm(Triangle.UNIT_LOWER, packed, x);
        Blas.trsm(Triangle.UPPER, packed, x);
        return x.toTensor();
    }

    Determinant determinant() {
        double[] diagonal = new double[swaps.length];
        Arrays.setAll(diagonal, i -> packed.get(i, i));
        return Determinant.of(diagonal, Pivots.sign(swaps));
    }

    /** Gaussian elimination without row exchanges, which LAPACK lacks; halving the columns keeps the work in gemm. */
    private static int eliminate(Matrix a) {
        int steps = Math.min(a.rows(), a.columns());
        if (steps == 1) {
            if (a.get(0, 0) == 0) {
                return 1;
            }
            Blas.trsm(
                    Triangle.LOWER,
                    a.block(0, 0, 1, 1),
                    a.block(1, 0, a.rows() - 1, 1).transposed());
            return 0;
        }
        int half = steps / 2;
        Matrix right = a.block(0, half, half, a.columns() - half);
        Matrix trailing = a.block(half, half, a.rows() - half, a.columns() - half);
        int first = eliminate(a.columns(0, half));
        Blas.trsm(Triangle.UNIT_LOWER, a.block(0, 0, half, half), right);
        Blas.gemm(-1, a.block(half, 0, a.rows() - half, half), right, 1, trailing);
        int second = eliminate(trailing);
        return first != 0 || second == 0 ? first : half + second;
    }
}
