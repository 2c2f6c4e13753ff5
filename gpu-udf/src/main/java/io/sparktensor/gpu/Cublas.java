package io.sparktensor.gpu;

import static org.bytedeco.cuda.global.cublas.CUBLAS_DIAG_NON_UNIT;
import static org.bytedeco.cuda.global.cublas.CUBLAS_DIAG_UNIT;
import static org.bytedeco.cuda.global.cublas.CUBLAS_FILL_MODE_LOWER;
import static org.bytedeco.cuda.global.cublas.CUBLAS_FILL_MODE_UPPER;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_N;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_T;
import static org.bytedeco.cuda.global.cublas.CUBLAS_SIDE_LEFT;
import static org.bytedeco.cuda.global.cublas.CUBLAS_SIDE_RIGHT;
import static org.bytedeco.cuda.global.cublas.CUBLAS_STATUS_ALLOC_FAILED;

import ai.rapids.cudf.Cuda;
import io.sparktensor.blas.Matrix;
import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.cpu.Tile;
import io.sparktensor.gpu.plan.Device;
import io.sparktensor.gpu.plan.TileDevice;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Tiles through cuBLAS and {@link Cusolver}, in their default math mode, which never rounds to TF32. All calls go to CUDA's
 * legacy default stream, which waits for cuDF's allocations whether or not those use a stream for each thread.
 */
final class Cublas implements TileDevice {
    static final String LIBRARIES =
            "CUDA 13's libcublas, libcublasLt, libcusolver, libcusolverMg, libcusparse and libnvJitLink, and org.bytedeco:cuda";

    private static @Nullable Cublas opened;

    private final cublasContext handle = new cublasContext();
    private final Cusolver solver = new Cusolver();

    /** A routine in one precision, with its two scalars. */
    private interface Scaled<P extends Pointer> {
        int call(P alpha, P beta);
    }

    Cublas() {
        check(cublas.cublasCreate_v2(handle));
    }

    /** Returns this JVM's handles, with cuDF's device made current on the calling thread. */
    static synchronized TileDevice open() {
        Cuda.freeZero();
        try {
            if (opened == null) {
                opened = new Cublas();
            }
            return opened;
        } catch (LinkageError missing) {
            throw Kind.UNSUPPORTED.error("the gpu back end needs %s: %s", LIBRARIES, missing);
        }
    }

    @Override
    public Tile allocate(DType dtype, int rows, int columns) {
        return DeviceTile.allocate(dtype, rows, columns);
    }

    @Override
    public void upload(Matrix source, Tile target) {
        check(cublas.cublasSetMatrix(
                target.rows(),
                target.columns(),
                target.dtype().byteSize(),
                host(source),
                source.leading(),
                DeviceTile.of(target).pointer(),
                target.rows()));
    }

    @Override
    public void download(Tile source, Matrix target) {
        check(cublas.cublasGetMatrix(
                source.rows(),
                source.columns(),
                source.dtype().byteSize(),
                DeviceTile.of(source).pointer(),
                source.rows(),
                host(target),
                target.leading()));
    }

    @Override
    public void gemm(
            boolean transposeA, boolean transposeB, double alpha, Tile left, Tile right, double beta, Tile sum) {
        DeviceTile a = DeviceTile.of(left);
        DeviceTile b = DeviceTile.of(right);
        DeviceTile c = DeviceTile.of(sum);
        int formA = form(transposeA);
        int formB = form(transposeB);
        int m = c.rows();
        int n = c.columns();
        int k = transposeA ? a.rows() : a.columns();
        call(
                c,
                alpha,
                beta,
                (x, y) -> cublas.cublasSgemm_v2(
                        handle, formA, formB, m, n, k, x, a.floats(), a.rows(), b.floats(), b.rows(), y, c.floats(), m),
                (x, y) -> cublas.cublasDgemm_v2(
                        handle,
                        formA,
                        formB,
                        m,
                        n,
                        k,
                        x,
                        a.doubles(),
                        a.rows(),
                        b.doubles(),
                        b.rows(),
                        y,
                        c.doubles(),
                        m));
    }

    @Override
    public void syrk(boolean upper, boolean transposeA, double alpha, Tile factor, double beta, Tile sum) {
        DeviceTile a = DeviceTile.of(factor);
        DeviceTile c = DeviceTile.of(sum);
        int part = part(upper);
        int form = form(transposeA);
        int n = c.rows();
        int k = transposeA ? a.rows() : a.columns();
        call(
                c,
                alpha,
                beta,
                (x, y) -> cublas.cublasSsyrk_v2(handle, part, form, n, k, x, a.floats(), a.rows(), y, c.floats(), n),
                (x, y) -> cublas.cublasDsyrk_v2(handle, part, form, n, k, x, a.doubles(), a.rows(), y, c.doubles(), n));
    }

    @Override
    public void trsm(Side side, Tile triangle, Tile sides) {
        DeviceTile a = DeviceTile.of(triangle);
        DeviceTile b = DeviceTile.of(sides);
        Flags f = Flags.of(side);
        int m = b.rows();
        int n = b.columns();
        call(
                b,
                1,
                0,
                (one, unused) -> cublas.cublasStrsm_v2(
                        handle, f.side, f.part, f.form, f.diagonal, m, n, one, a.floats(), a.rows(), b.floats(), m),
                (one, unused) -> cublas.cublasDtrsm_v2(
                        handle, f.side, f.part, f.form, f.diagonal, m, n, one, a.doubles(), a.rows(), b.doubles(), m));
    }

    /** cuBLAS has a separate output, which may be B itself. */
    @Override
    public void trmm(Side side, Tile triangle, Tile sides) {
        DeviceTile a = DeviceTile.of(triangle);
        DeviceTile b = DeviceTile.of(sides);
        Flags f = Flags.of(side);
        int m = b.rows();
        int n = b.columns();
        call(
                b,
                1,
                0,
                (one, unused) -> cublas.cublasStrmm_v2(
                        handle,
                        f.side,
                        f.part,
                        f.form,
                        f.diagonal,
                        m,
                        n,
                        one,
                        a.floats(),
                        a.rows(),
                        b.floats(),
                        m,
                        b.floats(),
                        m),
                (one, unused) -> cublas.cublasDtrmm_v2(
                        handle,
                        f.side,
                        f.part,
                        f.form,
                        f.diagonal,
                        m,
                        n,
                        one,
                        a.doubles(),
                        a.rows(),
                        b.doubles(),
                        m,
                        b.doubles(),
                        m));
    }

    @Override
    public int potrf(boolean upper, Tile a) {
        return solver.potrf(part(upper), DeviceTile.of(a));
    }

    @Override
    public int getrf(Tile a, int[] swaps) {
        return solver.getrf(DeviceTile.of(a), swaps);
    }

    @Override
    public void geqrf(Tile a, Tile tau) {
        solver.geqrf(DeviceTile.of(a), DeviceTile.of(tau));
    }

    private record Flags(int side, int part, int form, int diagonal) {
        static Flags of(Side side) {
            return new Flags(
                    side.left() ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                    Cublas.part(side.upper()),
                    Cublas.form(side.transposed()),
                    side.unit() ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT);
        }
    }

    /** Only queues the routine, so the lock on the handle is short. */
    private synchronized void call(
            DeviceTile result, double alpha, double beta, Scaled<FloatPointer> single, Scaled<DoublePointer> wide) {
        if (result.isSingle()) {
            try (FloatPointer x = new FloatPointer(1L).put((float) alpha);
                    FloatPointer y = new FloatPointer(1L).put((float) beta)) {
                check(single.call(x, y));
            }
        } else {
            try (DoublePointer x = new DoublePointer(1L).put(alpha);
                    DoublePointer y = new DoublePointer(1L).put(beta)) {
                check(wide.call(x, y));
            }
        }
    }

    private static Pointer host(Matrix matrix) {
        Buffer values = matrix.values();
        if (!values.isDirect()) {
            throw Kind.UNSUPPORTED.error("the gpu back end needs OpenBLAS on the host, which did not load");
        }
        return values instanceof DoubleBuffer doubles
                ? new DoublePointer(doubles)
                : new FloatPointer((FloatBuffer) values);
    }

    private static int form(boolean transposed) {
        return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    }

    private static int part(boolean upper) {
        return upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    }

    static void check(int status) {
        if (status == CUBLAS_STATUS_ALLOC_FAILED) {
            throw new Device.FullException("cuBLAS is out of memory");
        }
        if (status != 0) {
            throw new IllegalStateException("cuBLAS failed with status " + status);
        }
    }
}
