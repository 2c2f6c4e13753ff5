package io.sparktensor.core;

import java.util.List;

/**
 * Selection by index or mask, and the operators that put values back.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface IndexingMethods<T> extends TensorValue<T> {
    /** Uncoalesced COO entries: int64 coordinates [rank, count], and the values. */
    record SparseEntries<T>(T indices, T values) {}

    /** For dim 1, returns {@code result[i][j] = this[i][index[i][j]]}. No index is negative. */
    default T gather(int dim, Operand index) {
        return Calls.on(this, "gather", dim, index);
    }

    /** As {@link #gather(int, Operand)}, along a named dimension. */
    default T gather(String dim, Operand index) {
        return Calls.on(this, "gather", dim, index);
    }

    /** Returns whole slices along a dimension, by a vector. No index is negative. */
    default T indexSelect(int dim, Operand index) {
        return Calls.on(this, "index_select", dim, index);
    }

    /** As {@link #indexSelect(int, Operand)}, along a named dimension. */
    default T indexSelect(String dim, Operand index) {
        return Calls.on(this, "index_select", dim, index);
    }

    /** From this gradient of {@link #indexSelect}'s result, returns that of its input. */
    default T indexSelectBackward(Shape inputShape, int dim, Operand index) {
        return Calls.on(this, "index_select_backward", inputShape, dim, index);
    }

    /** As {@link OperatorMethods#gatherBackward}, as sparse entries in the row-major order of the index. */
    default SparseEntries<T> gatherSparseBackward(Operand input, int dim, Operand index) {
        List<Object> outputs = call("gather_sparse_backward", input, dim, index, this);
        return new SparseEntries<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }
}
