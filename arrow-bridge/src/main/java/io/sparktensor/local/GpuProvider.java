package io.sparktensor.local;

import io.sparktensor.core.TensorException;
import io.sparktensor.program.Backend;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** How the GPU jar offers its back end, through {@link ServiceLoader}. */
public interface GpuProvider {
    /**
     * Returns this JVM's GPU back end, and starts it on the first call.
     *
     * @throws TensorException with the reason, if it cannot run here
     */
    Backend backend(GpuOptions options);

    /** Tries each library on the device and returns one line about them, or throws as {@link #backend} does. */
    String describe(GpuOptions options);

    /** Throws unless this host has what NVIDIA's driver offers on Linux, or under WSL. */
    static void requireDriver() {
        if (Stream.of("/dev/nvidiactl", "/dev/dxg").map(Path::of).noneMatch(Files::exists)) {
            throw TensorException.Kind.UNSUPPORTED.error("this host has no NVIDIA driver");
        }
    }
}
