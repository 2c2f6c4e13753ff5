package io.sparktensor.gpu.plan;

import io.sparktensor.local.GpuOptions;
import io.sparktensor.local.GpuProvider;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Program;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;

/** A GPU for whole jobs: the model of cuDF, and kernels for what it lacks, since each takes a second to compile. */
public final class SimulatedGpu implements GpuProvider {
    private final Path folder;
    private Backend started;

    public SimulatedGpu(Path folder) {
        this.folder = folder;
    }

    public static boolean canRun() {
        return HostKernelDevice.isInstalled("g++");
    }

    @Override
    public synchronized Backend backend(GpuOptions options) {
        if (started == null) {
            Backend cudf = new DeviceBackend(new SimulatedDevice(), options);
            Backend kernels = new DeviceBackend(new HostKernelDevice(folder), options);
            started = (Backend) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Backend.class}, (proxy, method, arguments) -> {
                        boolean needsKernel = method.getName().equals("cumulative")
                                || (arguments != null
                                        && arguments[0] instanceof Program program
                                        && ColumnLowering.obstacle(program).isPresent());
                        try {
                            return method.invoke(needsKernel ? kernels : cudf, arguments);
                        } catch (InvocationTargetException failure) {
                            throw failure.getCause();
                        }
                    });
        }
        return started;
    }

    @Override
    public String describe(GpuOptions options) {
        return "a simulation";
    }
}
