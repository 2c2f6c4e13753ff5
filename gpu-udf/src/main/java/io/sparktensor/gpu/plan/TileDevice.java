package io.sparktensor.gpu.plan;

import io.sparktensor.blas.Matrix;
import io.sparktensor.core.DType;

/**
 * BLAS and LAPACK on a device, with their own conventions: every matrix is column-major, and flags describe what is stored.
 * Failures are those of its {@link Device}.
 */
public interface TileDevice {
    /** A matrix on the device, without gaps between its columns. */
    interface Tile extends AutoCloseable {
        DType dtype();

        int rows();

        int columns();

        @Override
        void close();
    }

    /** Which triangle of A is used, how, and on which side of B it stands. */
    record Side(boolean left, boolean upper, boolean transposed, boolean unit) {}

    /** Returns a matrix with any contents. */
    Tile allocate(DType dtype, int rows, int columns);

    void upload(Matrix source, Tile target);

    /** Waits for the calls before it. */
    void download(Tile source, Matrix target);

    void gemm(boolean transposeA, boolean transposeB, double alpha, Tile a, Tile b, double beta, Tile c);

    void syrk(boolean upper, boolean transposeA, double alpha, Tile a, double beta, Tile c);

    void trsm(Side side, Tile a, Tile b);

    void trmm(Side side, Tile a, Tile b);

    /** Returns info. */
    int potrf(boolean upper, Tile a);

    /** Fills in the 1-based swaps, and returns info. */
    int getrf(Tile a, int[] swaps);

    void geqrf(Tile a, Tile tau);
}
