package io.sparktensor.local;

import io.sparktensor.program.Backend;
import java.util.ServiceLoader;

/** How the GPU jar offers its back end, through {@link ServiceLoader}. */
public interface GpuProvider {
    /**
     * Returns this JVM's GPU back end, and starts it on the first call.
     *
     * @param address the number of the device to start on, or -1 for the current one
     * @throws TensorException with the reason, if it cannot run here
     */
    Backend backend(int address);

    /** Returns one line about the device, or throws as {@link #backend} does. */
    String describe();
}
