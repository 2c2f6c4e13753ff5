package io.sparktensor.local;

import io.sparktensor.program.Backend;
import java.util.ServiceLoader;

/** How the GPU jar offers its back end, through {@link ServiceLoader}. */
public interface GpuProvider {
    /**
     * Returns this JVM's GPU back end, and starts it on the first call.
     *
     * @throws TensorException with the reason, if it cannot run here
     */
    Backend backend();

    /** Returns one line about the device, or throws as {@link #backend} does. */
    String describe();
}
