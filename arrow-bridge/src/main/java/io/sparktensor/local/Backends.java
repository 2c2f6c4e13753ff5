package io.sparktensor.local;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.cpu.CpuBackend;
import io.sparktensor.lapack.Blas;
import io.sparktensor.lapack.TileAlgebra;
import io.sparktensor.program.Backend;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The back end for each value of {@code spark.tensor.backend}, in this JVM. */
public final class Backends {
    /** The values that the setting takes. */
    public static final List<String> NAMES = List.of("auto", "cpu", "gpu");

    private static volatile @Nullable GpuProvider provider;

    private Backends() {}

    /**
     * Returns {@code "cpu"} or {@code "gpu"} for a value of the setting, without looking for a device. {@code auto} is
     * the CPU, because no path has been measured to gain on a GPU.
     */
    public static String resolve(String setting) {
        String name = setting.strip().toLowerCase(Locale.ROOT);
        if (!NAMES.contains(name)) {
            throw Kind.ARGUMENT.error("spark.tensor.backend is '%s'; use auto, cpu or gpu", setting);
        }
        return name.equals("gpu") ? "gpu" : "cpu";
    }

    /** Returns the back end for a value of the setting; {@code gpu} is an error where there is none. */
    public static Backend named(String setting) {
        return named(setting, -1);
    }

    /** As {@link #named(String)}, for the GPU that Spark assigned. A JVM stays with the device it used first. */
    public static Backend named(String setting, int address) {
        if (resolve(setting).equals("cpu")) {
            return CpuBackend.instance();
        }
        try {
            return provider().backend(address);
        } catch (TensorException missing) {
            throw missing.at("the gpu back end cannot run");
        }
    }

    /** Runs work whose products and factorizations on this thread go to a back end. */
    public static <T> T withTileAlgebra(Backend backend, Supplier<T> work) {
        return Blas.using(backend instanceof TileAlgebra.Provider own ? own.tileAlgebra() : TileAlgebra.host(), work);
    }

    /** Returns one line for users: the GPU, or why there is none. */
    public static String describeGpu() {
        try {
            return provider().describe();
        } catch (TensorException missing) {
            return "none, because " + missing.getMessage();
        }
    }

    /** Spark puts the jars of a job on the context class loader. */
    private static GpuProvider provider() {
        GpuProvider found = provider;
        if (found == null) {
            found = ServiceLoader.load(GpuProvider.class)
                    .findFirst()
                    .orElseThrow(() -> Kind.UNSUPPORTED.error("spark-tensor-gpu.jar is not on the class path"));
            provider = found;
        }
        return found;
    }
}
