package io.sparktensor.gpu;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.gpu.plan.DeviceBackend;
import io.sparktensor.local.Backends;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link GpuFunction} on the executor's GPU, whatever {@code spark.tensor.backend} says, with the library's pool,
 * cache and limit on concurrent tasks.
 *
 * <pre>{@code
 * GpuUdf cubeRoot = GpuUdf.ofElements(DType.FLOAT32, (values, shape) -> values.cbrt());
 * DistributedTensor roots = tensor.mapBlocks(DType.FLOAT32, cubeRoot::apply);
 * }</pre>
 */
public final class GpuUdf implements Serializable {
    private static final long serialVersionUID = 1;

    private final DType result;
    private final @Nullable Shape row;
    private final GpuFunction function;

    private GpuUdf(DType result, @Nullable Shape row, GpuFunction function) {
        this.result = result;
        this.row = row;
        this.function = function;
    }

    /** Returns a UDF that keeps the shape of each block, for {@code mapBlocks}. */
    public static GpuUdf ofElements(DType result, GpuFunction function) {
        return new GpuUdf(result, null, function);
    }

    /** Returns a UDF that gives a row of some shape for each row of a block, for {@code mapRows}. */
    public static GpuUdf ofRows(DType result, Shape row, GpuFunction function) {
        return new GpuUdf(result, row, function);
    }

    /**
     * Computes one block. A reference to this method is a {@code BlockFunction}.
     *
     * @param origin is not used
     */
    public Tensor apply(Tensor block, long[] origin) {
        Shape shape =
                row == null ? block.shape() : Shape.of(block.shape().size(0)).append(row.toArray());
        DeviceBackend backend = (DeviceBackend) Backends.named("gpu");
        return backend.apply(
                block, result, shape, values -> CudfDevice.apply(function, values, block.shape(), result, shape));
    }
}
