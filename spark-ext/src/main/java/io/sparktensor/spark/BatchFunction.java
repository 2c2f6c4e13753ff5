package io.sparktensor.spark;

import java.io.Serializable;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Computes rows of a result from rows of a tensor, as Arrow record batches, on an executor. */
@FunctionalInterface
public interface BatchFunction extends Serializable {
    /**
     * Returns a batch with one column and as many rows: tensors, numbers or nested lists of numbers. It may be the given
     * batch, which is a copy and may be changed. The library closes both; the function closes whatever else it allocates.
     *
     * @param batch one {@code arrow.fixed_shape_tensor} column, named {@code tensor}
     * @param allocator lives until the result has been read
     */
    VectorSchemaRoot apply(VectorSchemaRoot batch, BufferAllocator allocator);
}
