package io.sparktensor.spark;

import io.sparktensor.core.Tensor;
import java.io.Serializable;

/** Computes one block of a result from one block of a tensor, on an executor. Given the same block, it gives the same. */
@FunctionalInterface
public interface BlockFunction extends Serializable {
    /**
     * Returns the result's block.
     *
     * @param block may be cached, so the function must not write to it
     * @param origin the coordinates of the block's first element in the whole tensor
     */
    Tensor apply(Tensor block, long[] origin);
}
