package io.sparktensor.cpu;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out once whether this JVM can run the vector kernels. */
public final class CpuInfo {
    private static final Logger LOG = LoggerFactory.getLogger(CpuInfo.class);
    private static final String MODULE = "jdk.incubator.vector";
    private static final CpuInfo FOUND = find();

    private final Kernels kernels;
    private final String description;

    private CpuInfo(Kernels kernels, String description) {
        this.kernels = kernels;
        this.description = description;
    }

    /** Returns the width of the vectors that kernels use, or 0 if they are scalar. */
    public static int vectorBits() {
        return FOUND.kernels.vectorBits();
    }

    /** Returns one line for users: the vector width, or why there is none. */
    public static String describe() {
        return FOUND.description;
    }

    static Kernels kernels() {
        return FOUND.kernels;
    }

    private static CpuInfo find() {
        if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
            return scalar("the JVM was started without --add-modules=" + MODULE);
        }
        try {
            Kernels kernels = Class.forName("io.sparktensor.cpu.simd.SimdKernels")
                    .asSubclass(Kernels.class)
                    .getConstructor()
                    .newInstance();
            return new CpuInfo(kernels, kernels.vectorBits() + "-bit vectors");
        } catch (ReflectiveOperationException | LinkageError failure) {
            return scalar(
                    failure.getCause() instanceof UnsupportedOperationException refusal
                            ? String.valueOf(refusal.getMessage())
                            : failure.toString());
        }
    }

    private static CpuInfo scalar(String reason) {
        LOG.warn("Tensor kernels are scalar, which is several times slower: {}", reason);
        return new CpuInfo(new Kernels(), "scalar kernels, because " + reason);
    }
}
