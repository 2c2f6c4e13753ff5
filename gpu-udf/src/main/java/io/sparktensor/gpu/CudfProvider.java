package io.sparktensor.gpu;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.gpu.plan.DeviceBackend;
import io.sparktensor.local.GpuOptions;
import io.sparktensor.local.GpuProvider;
import io.sparktensor.program.Backend;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts the GPU back end once for each JVM. It loads no class of cuDF before it has seen a driver. */
public final class CudfProvider implements GpuProvider {
    private static @Nullable Backend started;

    @Override
    public Backend backend(GpuOptions options) {
        synchronized (CudfProvider.class) {
            if (started == null) {
                started = withCudf(
                        () -> new DeviceBackend(CudfDevice.start(options, CudfDevice.findWhyNoKernels()), options));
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
        GpuProvider.requireDriver();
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
