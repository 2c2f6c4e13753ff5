package io.sparktensor.blas;

import io.sparktensor.blas.Library.Flag;
import java.nio.IntBuffer;

/** The tile algebra on the CPU. Large triangles are halved, since OpenBLAS runs gemm twice as fast as trsm. */
enum HostAlgebra implements TileAlgebra {
    INSTANCE;

    private static final int LARGEST_WHOLE_TRIANGLE = 64;

    /** With fewer right-hand sides, reading the triangle takes the time. */
    private static final int FEWEST_SIDES_TO_HALVE = 32;

    @Override
    public void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        c.workspace()
                .blas(
                        "gemm",
                        form(a),
                        form(b),
                        c.rows(),
                        c.columns(),
                        a.columns(),
                        alpha,
                        a.stored(),
                        b.stored(),
                        beta,
                        c);
    }

    @Override
    public void syrk(double alpha, Matrix a, double beta, Matrix c) {
        c.workspace().blas("syrk", lowerPart(c), form(a), c.rows(), a.columns(), alpha, a.stored(), beta, c.stored());
    }

    @Override
    public void trsm(Triangle triangle, Matrix a, Matrix b) {
        int size = a.rows();
        if (size <= LARGEST_WHOLE_TRIANGLE || b.columns() < FEWEST_SIDES_TO_HALVE) {
            triangular("trsm", triangle, a, b);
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
        triangular("trmm", triangle, a, b);
    }

    @Override
    public int potrf(Matrix a) {
        int size = a.rows();
        if (size <= 2 * LARGEST_WHOLE_TRIANGLE) {
            return a.workspace().lapack("potrf", lowerPart(a).letter, size, a.stored());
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
        int info = a.workspace().lapack("getrf", a.rows(), a.columns(), a, found);
        found.get(0, swaps);
        return info;
    }

    @Override
    public void geqrf(Matrix a, Matrix tau) {
        int count = tau.rows();
        try (Workspace workspace = a.workspace().nested()) {
            if (workspace.library() instanceof Netlib) {
                workspace.lapack("geqrf", a.rows(), a.columns(), a, tau.values(), Workspace.Query.WORK);
                return;
            }
            // Unlike geqrf, geqrt factors its panels recursively, which is three times as fast on tall ones.
            int width = Math.min(count, Math.max(8, Math.min(64, Integer.highestOneBit(count / 8))));
            Matrix blocks = workspace.matrix(width, count);
            Matrix work = workspace.matrix(width, a.columns());
            workspace.lapack("geqrt", a.rows(), a.columns(), width, a, blocks, work.values());
            for (int i = 0; i < count; i++) {
                tau.set(i, 0, blocks.get(i % width, i));
            }
        }
    }

    /** Returns about half of a size, in whole vectors. */
    private static int half(int size) {
        return (size / 2 + 15) / 16 * 16;
    }

    private static void triangular(String routine, Triangle triangle, Matrix a, Matrix b) {
        Matrix stored = b.stored();
        b.workspace()
                .blas(
                        routine,
                        b.isColumnMajor() ? Flag.LEFT : Flag.RIGHT,
                        triangle.isUpper() == a.isColumnMajor() ? Flag.UPPER : Flag.LOWER,
                        a.isColumnMajor() == b.isColumnMajor() ? Flag.AS_IS : Flag.TRANSPOSED,
                        triangle.isUnit() ? Flag.UNIT_DIAGONAL : Flag.STORED_DIAGONAL,
                        stored.rows(),
                        stored.columns(),
                        1.0,
                        a.stored(),
                        stored);
    }

    private static Flag form(Matrix matrix) {
        return matrix.isColumnMajor() ? Flag.AS_IS : Flag.TRANSPOSED;
    }

    private static Flag lowerPart(Matrix matrix) {
        return matrix.isColumnMajor() ? Flag.LOWER : Flag.UPPER;
    }
}
