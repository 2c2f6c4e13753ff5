package io.sparktensor.blas;

import io.sparktensor.blas.Library.Flag;
import java.nio.IntBuffer;

/** The tile algebra on the CPU. Large triangles are halved, since OpenBLAS runs gemm twice as fast as trsm. */
enum HostAlgebra implements TileAlgebra {
    INSTANCE;

    private static final int LARGEST_WHOLE_TRIANGLE = 64;

    /** With fewer right-hand sides, reading the triangle takes the time. */
    private static final int FEWEST_SIDES_TO_HALVE = 32;

    private interface TriangularRoutine {
        void call(Flag side, Flag part, Flag form, Flag diagonal, Matrix a, Matrix b);
    }

    @Override
    public void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        c.workspace().library().gemm(form(a), form(b), a.columns(), alpha, a.stored(), b.stored(), beta, c);
    }

    @Override
    public void syrk(double alpha, Matrix a, double beta, Matrix c) {
        c.workspace().library().syrk(lowerPart(c), form(a), a.columns(), alpha, a.stored(), beta, c.stored());
    }

    @Override
    public void trsm(Triangle triangle, Matrix a, Matrix b) {
        int size = a.rows();
        if (size <= LARGEST_WHOLE_TRIANGLE || b.columns() < FEWEST_SIDES_TO_HALVE) {
            triangular(b.workspace().library()::trsm, triangle, a, b);
            return;
        }
        int half = half(size);
        int rest = size - half;
        int first = triangle.isUpper() ? rest : 0;
        int second = triangle.isUpper() ? 0 : half;
        trsm(triangle, a.block(first, first, half, half), b.rows(first, half));
        Blas.gemm(-1, a.block(second, first, rest, half), b.rows(first, half), 1, b.rows(second, rest));
        trsm(triangle, a.block(second, second, rest, rest), b.rows(second, rest));
    }

    @Override
    public void trmm(Triangle triangle, Matrix a, Matrix b) {
        triangular(b.workspace().library()::trmm, triangle, a, b);
    }

    @Override
    public int potrf(Matrix a) {
        int size = a.rows();
        if (size <= 2 * LARGEST_WHOLE_TRIANGLE) {
            return Lapack.hostPotrf(a);
        }
        int half = half(size);
        Matrix corner = a.block(0, 0, half, half);
        Matrix below = a.block(half, 0, size - half, half);
        Matrix trailing = a.block(half, half, size - half, size - half);
        int failed = potrf(corner);
        if (failed != 0) {
            return failed;
        }
        trsm(Triangle.LOWER, corner, below.transposed());
        syrk(-1, below, 1, trailing);
        failed = potrf(trailing);
        return failed == 0 ? 0 : half + failed;
    }

    @Override
    public int getrf(Matrix a, int[] swaps) {
        IntBuffer found = a.workspace().integers(swaps.length);
        int info = Lapack.hostGetrf(a, found);
        found.get(0, swaps);
        return info;
    }

    @Override
    public void geqrf(Matrix a, Matrix tau) {
        int count = tau.rows();
        try (Workspace workspace = a.workspace().nested()) {
            if (workspace.library() instanceof Netlib) {
                Lapack.hostGeqrf(a, tau);
                return;
            }
            // Unlike geqrf, geqrt factors its panels recursively, which is three times as fast on tall ones.
            int width = Math.min(count, Math.max(8, Math.min(64, Integer.highestOneBit(count / 8))));
            Matrix blocks = workspace.matrix(width, count);
            Lapack.geqrt(a, blocks);
            for (int i = 0; i < count; i++) {
                tau.set(i, 0, blocks.get(i % width, i));
            }
        }
    }

    /** Returns about half of a size, in whole vectors. */
    private static int half(int size) {
        return (size / 2 + 15) / 16 * 16;
    }

    private static void triangular(TriangularRoutine routine, Triangle triangle, Matrix a, Matrix b) {
        routine.call(
                b.isColumnMajor() ? Flag.LEFT : Flag.RIGHT,
                triangle.isUpper() == a.isColumnMajor() ? Flag.UPPER : Flag.LOWER,
                a.isColumnMajor() == b.isColumnMajor() ? Flag.AS_IS : Flag.TRANSPOSED,
                triangle.isUnit() ? Flag.UNIT_DIAGONAL : Flag.STORED_DIAGONAL,
                a.stored(),
                b.stored());
    }

    private static Flag form(Matrix matrix) {
        return matrix.isColumnMajor() ? Flag.AS_IS : Flag.TRANSPOSED;
    }

    private static Flag lowerPart(Matrix matrix) {
        return matrix.isColumnMajor() ? Flag.LOWER : Flag.UPPER;
    }
}
