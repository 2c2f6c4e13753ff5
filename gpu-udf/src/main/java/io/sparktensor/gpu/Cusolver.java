package io.sparktensor.gpu;

import static org.bytedeco.cuda.global.cudart.CUDA_R_32F;
import static org.bytedeco.cuda.global.cudart.CUDA_R_64F;
import static org.bytedeco.cuda.global.cusolver.CUSOLVER_STATUS_ALLOC_FAILED;

import io.sparktensor.core.DType;
import io.sparktensor.gpu.plan.Device;
import java.util.Arrays;
import org.bytedeco.cuda.cusolver.cusolverDnContext;
import org.bytedeco.cuda.cusolver.cusolverDnParams;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cusolver;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Factorizations of one tile through cuSOLVER's generic interface, one at a time. */
final class Cusolver {
    private final cusolverDnContext handle = new cusolverDnContext();
    private final cusolverDnParams defaults = new cusolverDnParams();

    private interface Query {
        int ask(SizeTPointer onDevice, SizeTPointer onHost);
    }

    private interface Routine {
        int call(Pointer onDevice, long deviceBytes, Pointer onHost, long hostBytes, IntPointer info);
    }

    Cusolver() {
        check(cusolver.cusolverDnCreate(handle));
        check(cusolver.cusolverDnCreateParams(defaults));
    }

    int potrf(int part, DeviceTile a) {
        int type = type(a);
        long n = a.rows();
        return run(
                (device, host) -> cusolver.cusolverDnXpotrf_bufferSize(
                        handle, defaults, part, n, type, a.pointer(), n, type, device, host),
                (device, deviceBytes, host, hostBytes, info) -> cusolver.cusolverDnXpotrf(
                        handle,
                        defaults,
                        part,
                        n,
                        type,
                        a.pointer(),
                        n,
                        type,
                        device,
                        deviceBytes,
                        host,
                        hostBytes,
                        info));
    }

    int getrf(DeviceTile a, int[] swaps) {
        int type = type(a);
        long m = a.rows();
        long n = a.columns();
        try (DeviceTile pivots = DeviceTile.allocate(DType.INT64, swaps.length, 1);
                LongPointer found = new LongPointer((long) swaps.length)) {
            int zeroPivot = run(
                    (device, host) -> cusolver.cusolverDnXgetrf_bufferSize(
                            handle, defaults, m, n, type, a.pointer(), m, type, device, host),
                    (device, deviceBytes, host, hostBytes, info) -> cusolver.cusolverDnXgetrf(
                            handle,
                            defaults,
                            m,
                            n,
                            type,
                            a.pointer(),
                            m,
                            new LongPointer(pivots.pointer()),
                            type,
                            device,
                            deviceBytes,
                            host,
                            hostBytes,
                            info));
            download(pivots, found);
            Arrays.setAll(swaps, row -> (int) found.get(row));
            return zeroPivot;
        }
    }

    void geqrf(DeviceTile a, DeviceTile tau) {
        int type = type(a);
        long m = a.rows();
        long n = a.columns();
        run(
                (device, host) -> cusolver.cusolverDnXgeqrf_bufferSize(
                        handle, defaults, m, n, type, a.pointer(), m, type, tau.pointer(), type, device, host),
                (device, deviceBytes, host, hostBytes, info) -> cusolver.cusolverDnXgeqrf(
                        handle,
                        defaults,
                        m,
                        n,
                        type,
                        a.pointer(),
                        m,
                        type,
                        tau.pointer(),
                        type,
                        device,
                        deviceBytes,
                        host,
                        hostBytes,
                        info));
    }

    /** Gives a routine the work space that it asks for, waits for it, and returns its info. */
    private synchronized int run(Query query, Routine routine) {
        try (SizeTPointer deviceBytes = new SizeTPointer(1L);
                SizeTPointer hostBytes = new SizeTPointer(1L)) {
            check(query.ask(deviceBytes, hostBytes));
            try (DeviceTile work =
                            DeviceTile.allocate(DType.INT64, Math.toIntExact(deviceBytes.get() / Long.BYTES + 1), 1);
                    DeviceTile status = DeviceTile.allocate(DType.INT32, 1, 1);
                    BytePointer hostWork = new BytePointer(hostBytes.get() + 1);
                    IntPointer info = new IntPointer(1L)) {
                check(routine.call(
                        work.pointer(),
                        deviceBytes.get(),
                        hostWork,
                        hostBytes.get(),
                        new IntPointer(status.pointer())));
                download(status, info);
                if (info.get() < 0) {
                    throw new IllegalArgumentException("cuSOLVER refused argument " + -info.get());
                }
                return info.get();
            }
        }
    }

    private static void download(DeviceTile column, Pointer target) {
        Cublas.check(cublas.cublasGetVector(column.rows(), column.dtype().byteSize(), column.pointer(), 1, target, 1));
    }

    private static int type(DeviceTile tile) {
        return tile.isSingle() ? CUDA_R_32F : CUDA_R_64F;
    }

    private static void check(int status) {
        if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
            throw new Device.FullException("cuSOLVER is out of memory");
        }
        if (status != 0) {
            throw new IllegalStateException("cuSOLVER failed with status " + status);
        }
    }
}
