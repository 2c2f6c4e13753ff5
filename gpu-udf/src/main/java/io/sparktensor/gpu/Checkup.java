package io.sparktensor.gpu;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.Rmm;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.gpu.plan.TileDevice;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes one real call of each library, without setting up the pool, whose size a later job may still choose. */
final class Checkup {
    private Checkup() {}

    /** Returns one line about a device, or the current one for -1. It has the word "lacks" if a library fails. */
    static String of(int device) {
        if (device >= 0 && !Rmm.isInitialized()) {
            Cuda.setDevice(device);
        }
        callCudf();
        String faults = Stream.of(
                        CudfDevice.findWhyNoKernels().map(reason -> "lacks generated kernels, because " + reason),
                        findWhyNoAlgebra())
                .flatMap(Optional::stream)
                .collect(Collectors.joining("; "));
        return String.format(
                Locale.ROOT,
                "device %d, compute capability %d.%d, %d MiB; %s",
                Cuda.getDevice(),
                Cuda.getComputeCapabilityMajor(),
                Cuda.getComputeCapabilityMinor(),
                Cuda.memGetInfo().total >> 20,
                faults.isEmpty() ? "cuDF, NVRTC, cuBLAS and cuSOLVER work" : faults);
    }

    private static void callCudf() {
        try (ColumnVector values = ColumnVector.fromInts(-3);
                ColumnVector sizes = values.abs();
                HostColumnVector found = sizes.copyToHost()) {
            if (found.getInt(0) != 3) {
                throw new IllegalStateException("cuDF gives " + found.getInt(0) + " for abs(-3)");
            }
        }
    }

    private static Optional<String> findWhyNoAlgebra() {
        try (Workspace workspace = new Workspace(DType.FLOAT64);
                TileDevice.Tile side = DeviceTile.allocate(DType.FLOAT64, 1, 1);
                TileDevice.Tile square = DeviceTile.allocate(DType.FLOAT64, 1, 1)) {
            TileDevice tiles = new Cublas();
            Matrix number = workspace.stageColumnMajor(Tensor.of(new double[] {-3}, 1, 1));
            tiles.upload(number, side);
            tiles.gemm(false, false, 1, side, side, 0, square);
            tiles.potrf(false, square);
            tiles.download(square, number);
            double root = number.toTensor().get(0, 0).asDouble();
            return Math.abs(root - 3) < 1e-12
                    ? Optional.empty()
                    : Optional.of("lacks linear algebra, because it gives " + root + " for the root of 9");
        } catch (LinkageError | RuntimeException failure) {
            return Optional.of("lacks linear algebra, which needs " + Cublas.LIBRARIES + ": " + failure);
        }
    }
}
