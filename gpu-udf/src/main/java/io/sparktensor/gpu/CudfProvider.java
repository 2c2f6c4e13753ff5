package io.sparktensor.gpu;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.gpu.plan.DeviceBackend;
import io.sparktensor.local.GpuProvider;
import io.sparktensor.program.Backend;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts the GPU back end once for each JVM. It loads no class of cuDF before it has seen a driver. */
public final class CudfProvider implements GpuProvider {
    /** What NVIDIA's driver offers on Linux, and under WSL. */
    private static final List<Path> DRIVER_FILES = List.of(Path.of("/dev/nvidiactl"), Path.of("/dev/dxg"));

    private static @Nullable Backend started;

    @Override
    public Backend backend(int address) {
        synchronized (CudfProvider.class) {
            if (started == null) {
                started = withCudf(() -> new DeviceBackend(CudfDevice.start(address, CudfDevice.findWhyNoKernels())));
            }
            return started;
        }
    }

    @Override
    public String describe() {
        return withCudf(() -> CudfDevice.describe());
    }

    private static <T> T withCudf(Supplier<T> call) {
        // Loading cuDF unpacks half a gigabyte, only to fail later.
        if (DRIVER_FILES.stream().noneMatch(Files::exists)) {
            throw Kind.UNSUPPORTED.error("this host has no NVIDIA driver");
        }
        if (CudfProvider.class.getResource("/ai/rapids/cudf/Rmm.class") == null) {
            throw Kind.UNSUPPORTED.error("the cuDF jar (ai.rapids:cudf, classifier cuda13) is not on the class path");
        }
        try {
            return call.get();
        } catch (RuntimeException | LinkageError | OutOfMemoryError failure) {
            throw Kind.UNSUPPORTED.error("cuDF does not start: %s", failure);
        }
    }
}
