package io.sparktensor.cpu;

import io.sparktensor.program.Primitive;
import org.jspecify.annotations.Nullable;

/** The kernels that have a vector form. Each gives exactly the bits of its scalar twin. */
public interface VectorKernels {
    /** No vector form of anything. */
    VectorKernels NONE = new VectorKernels() {};

    /** Returns the width of a vector, or 0. */
    default int bits() {
        return 0;
    }

    default @Nullable Kernel primitive(Primitive primitive, Lane lane) {
        return null;
    }

    default @Nullable Kernel conversion(Lane from, Lane to) {
        return null;
    }
}
