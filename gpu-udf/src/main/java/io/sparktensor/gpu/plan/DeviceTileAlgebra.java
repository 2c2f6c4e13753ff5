package io.sparktensor.gpu.plan;

import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.TileAlgebra;
import io.sparktensor.blas.Triangle;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.gpu.plan.TileDevice.Side;
import io.sparktensor.gpu.plan.TileDevice.Tile;
import io.sparktensor.local.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The tile algebra on a device: each call uploads its operands, and downloads the one that it changes. A call on a thin
 * matrix stays on the CPU, since it has too little arithmetic for each byte that would cross the bus.
 */
public final class DeviceTileAlgebra implements TileAlgebra {
    static final int THINNEST = 64;

    private static final TileAlgebra HOST = TileAlgebra.host();

    /** Runs a call when the device has a slot for it, and perhaps again after making room. */
    public interface Admission {
        int run(Supplier<Integer> call);
    }

    private final Supplier<TileDevice> opener;
    private final Admission admission;

    /** The device is opened by the first call that needs it, so a host without cuBLAS can do all other work. */
    public DeviceTileAlgebra(Supplier<TileDevice> opener, Admission admission) {
        this.opener = opener;
        this.admission = admission;
    }

    @Override
    public void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        if (isThin(a) || isThin(b)) {
            HOST.gemm(alpha, a, b, beta, c);
            return;
        }
        onDevice(call -> {
            Tile sum = beta == 0 ? call.output(c) : call.update(c);
            call.device.gemm(!a.isColumnMajor(), !b.isColumnMajor(), alpha, call.input(a), call.input(b), beta, sum);
            return 0;
        });
    }

    @Override
    public void syrk(double alpha, Matrix a, double beta, Matrix c) {
        if (isThin(a)) {
            HOST.syrk(alpha, a, beta, c);
            return;
        }
        onDevice(call -> {
            call.device.syrk(!c.isColumnMajor(), !a.isColumnMajor(), alpha, call.input(a), beta, call.update(c));
            return 0;
        });
    }

    @Override
    public void trsm(Triangle triangle, Matrix a, Matrix b) {
        if (isThin(b)) {
            HOST.trsm(triangle, a, b);
            return;
        }
        onDevice(call -> {
            call.device.trsm(side(triangle, a, b), call.input(a), call.update(b));
            return 0;
        });
    }

    @Override
    public void trmm(Triangle triangle, Matrix a, Matrix b) {
        if (isThin(b)) {
            HOST.trmm(triangle, a, b);
            return;
        }
        onDevice(call -> {
            call.device.trmm(side(triangle, a, b), call.input(a), call.update(b));
            return 0;
        });
    }

    @Override
    public int potrf(Matrix a) {
        return isThin(a) ? HOST.potrf(a) : onDevice(call -> call.device.potrf(!a.isColumnMajor(), call.update(a)));
    }

    @Override
    public int getrf(Matrix a, int[] swaps) {
        return isThin(a) ? HOST.getrf(a, swaps) : onDevice(call -> call.device.getrf(call.update(a), swaps));
    }

    @Override
    public void geqrf(Matrix a, Matrix tau) {
        if (isThin(a)) {
            HOST.geqrf(a, tau);
            return;
        }
        onDevice(call -> {
            call.device.geqrf(call.update(a), call.output(tau));
            return 0;
        });
    }

    /** A call stops asking at its first thin operand, so it is counted once. */
    private static boolean isThin(Matrix matrix) {
        boolean thin = Math.min(matrix.rows(), matrix.columns()) < THINNEST;
        Metric.FALLBACK_THIN_MATRIX.add(thin ? 1 : 0);
        return thin;
    }

    /** A row-major B is stored as its transpose, which transposes the whole equation. */
    private static Side side(Triangle triangle, Matrix a, Matrix b) {
        return new Side(
                b.isColumnMajor(),
                triangle.isUpper() == a.isColumnMajor(),
                a.isColumnMajor() != b.isColumnMajor(),
                triangle.isUnit());
    }

    /** The host's matrices change only at the end, when nothing more is allocated, so a call may be tried again. */
    private int onDevice(Function<Call, Integer> routine) {
        try {
            return admission.run(() -> {
                try (Call call = new Call(opener.get())) {
                    int info = routine.apply(call);
                    call.downloads.forEach(Runnable::run);
                    return info;
                }
            });
        } catch (Device.FullException full) {
            throw Kind.LIMIT.error(
                    "the GPU has no room for the tiles of one call (%s); use smaller blocks", full.getMessage());
        }
    }

    /** The operands of one routine. */
    private static final class Call implements AutoCloseable {
        final TileDevice device;
        final List<Tile> held = new ArrayList<>();
        final List<Runnable> downloads = new ArrayList<>();

        Call(TileDevice device) {
            this.device = device;
        }

        Tile input(Matrix matrix) {
            Tile tile = allocate(matrix.stored());
            device.upload(matrix.stored(), tile);
            Metric.BYTES_TO_DEVICE.add(bytes(matrix));
            return tile;
        }

        Tile output(Matrix matrix) {
            return downloadedTo(matrix, allocate(matrix.stored()));
        }

        private static long bytes(Matrix matrix) {
            return (long) matrix.rows() * matrix.columns() * matrix.dtype().byteSize();
        }

        Tile update(Matrix matrix) {
            return downloadedTo(matrix, input(matrix));
        }

        private Tile allocate(Matrix stored) {
            Tile tile = device.allocate(stored.dtype(), stored.rows(), stored.columns());
            held.add(tile);
            return tile;
        }

        private Tile downloadedTo(Matrix matrix, Tile tile) {
            downloads.add(() -> {
                device.download(tile, matrix.stored());
                Metric.BYTES_TO_HOST.add(bytes(matrix));
            });
            return tile;
        }

        @Override
        public void close() {
            held.forEach(Tile::close);
        }
    }
}
