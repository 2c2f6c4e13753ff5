package io.sparktensor.gpu;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.CudaFatalException;
import ai.rapids.cudf.CudfColumnSizeOverflowException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Tells what the exceptions of cuDF, and of spark-rapids once it has set up the memory, mean. */
final class CudfFailures {
    /** The roots of what spark-rapids throws in place of an {@link OutOfMemoryError}: for the device, and for pinned memory. */
    private static final Set<String> RAPIDS_OUT_OF_MEMORY =
            Set.of("com.nvidia.spark.rapids.jni.GpuOOM", "com.nvidia.spark.rapids.jni.OffHeapOOM");

    private CudfFailures() {}

    /** Tells whether a smaller call, or the same in an empty pool, may work. */
    static boolean isLackOfMemory(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            // A full heap stays Spark's to deal with.
            return !String.valueOf(failure.getMessage()).matches("(?s)(Java heap|GC overhead|Metaspace).*");
        }
        return failure instanceof CudfColumnSizeOverflowException
                || (failure instanceof CudaException cuda
                        && String.valueOf(cuda.getMessage()).contains("cudaErrorMemoryAllocation"))
                || Stream.<Class<?>>iterate(failure.getClass(), Objects::nonNull, Class::getSuperclass)
                        .map(Class::getName)
                        .anyMatch(RAPIDS_OUT_OF_MEMORY::contains);
    }

    /** Tells whether the context is dead. The driver, cuBLAS and cuSOLVER do not say so, so cuDF is asked. */
    static boolean isFatal(Throwable failure) {
        if (failure instanceof CudaFatalException) {
            return true;
        }
        try {
            Cuda.DEFAULT_STREAM.sync();
            return false;
        } catch (CudaException again) {
            return again instanceof CudaFatalException;
        }
    }
}
