package io.sparktensor.gpu.plan;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.TileAlgebra;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import java.util.function.Supplier;

/** A device with memory of its own on the host, which reads the flags as BLAS defines them. */
final class SimulatedTileDevice implements TileDevice {
    int live;
    int allocations;
    int room = Integer.MAX_VALUE;

    private record Held(Matrix values, Runnable release) implements Tile {
        @Override
        public DType dtype() {
            return values.dtype();
        }

        @Override
        public int rows() {
            return values.rows();
        }

        @Override
        public int columns() {
            return values.columns();
        }

        @Override
        public void close() {
            release.run();
            values.workspace().close();
        }
    }

    @Override
    public Tile allocate(DType dtype, int rows, int columns) {
        if (live == room) {
            throw new Device.FullException("simulated");
        }
        live++;
        allocations++;
        return new Held(new Workspace(dtype).matrix(rows, columns).fill(Double.NaN), () -> live--);
    }

    @Override
    public void upload(Matrix source, Tile target) {
        values(target).load(columnMajor(source));
    }

    @Override
    public void download(Tile source, Matrix target) {
        columnMajor(target).load(values(source));
    }

    @Override
    public void gemm(boolean transposeA, boolean transposeB, double alpha, Tile a, Tile b, double beta, Tile c) {
        run(() -> Blas.gemm(alpha, values(a, transposeA), values(b, transposeB), beta, values(c)));
    }

    @Override
    public void syrk(boolean upper, boolean transposeA, double alpha, Tile a, double beta, Tile c) {
        run(() -> Blas.syrk(alpha, values(a, transposeA), beta, values(c, upper)));
    }

    @Override
    public void trsm(Side side, Tile a, Tile b) {
        run(() -> Blas.trsm(triangle(side), values(a, isFlipped(side)), values(b, !side.left())));
    }

    @Override
    public void trmm(Side side, Tile a, Tile b) {
        run(() -> Blas.trmm(triangle(side), values(a, isFlipped(side)), values(b, !side.left())));
    }

    @Override
    public int potrf(boolean upper, Tile a) {
        return TileAlgebra.host().potrf(upper ? values(a).transposed() : values(a));
    }

    @Override
    public int getrf(Tile a, int[] swaps) {
        return TileAlgebra.host().getrf(values(a), swaps);
    }

    @Override
    public void geqrf(Tile a, Tile tau) {
        TileAlgebra.host().geqrf(values(a), values(tau));
    }

    /** {@code B op(A)} is the transpose of {@code op(A)' B'}. */
    private static boolean isFlipped(Side side) {
        return side.transposed() == side.left();
    }

    private static Triangle triangle(Side side) {
        return Triangle.of(side.upper() != isFlipped(side), side.unit());
    }

    private static void run(Runnable routine) {
        Supplier<Boolean> work = () -> {
            routine.run();
            return true;
        };
        Blas.using(TileAlgebra.host(), work);
    }

    private static Matrix columnMajor(Matrix matrix) {
        if (!matrix.isColumnMajor()) {
            throw new IllegalArgumentException("a transfer needs a column-major matrix, not " + matrix);
        }
        return matrix;
    }

    private static Matrix values(Tile tile) {
        return ((Held) tile).values();
    }

    private static Matrix values(Tile tile, boolean transposed) {
        return transposed ? values(tile).transposed() : values(tile);
    }
}
