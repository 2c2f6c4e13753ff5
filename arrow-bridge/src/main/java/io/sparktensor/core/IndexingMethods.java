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

    /** Returns elements by row-major position; negative ones count from the end. */
    default T take(Operand index) {
        return Calls.on(this, "take", index);
    }

    /** As {@link #gather(int, Operand)}, with broadcasting and negative indices. */
    default T takeAlongDim(Operand indices, int dim) {
        return Calls.on(this, "take_along_dim", indices, dim);
    }

    /** Returns the vector of the elements where a bool mask holds, in row-major order. */
    default T maskedSelect(Operand mask) {
        return Calls.on(this, "masked_select", mask);
    }

    /** Returns the int64 coordinates of the nonzero elements, one row for each. */
    default T nonzero() {
        return Calls.on(this, "nonzero");
    }

    /** Returns the int64 coordinates of the nonzero elements, one vector for each dimension. */
    default List<T> nonzeroNumpy() {
        return Calls.tensors(this, Calls.all(this, "nonzero_numpy"), 0);
    }

    /** For dim 1, returns this tensor with {@code source[i][j]} added at {@code [i][index[i][j]]}. */
    default T scatterAdd(int dim, Operand index, Operand source) {
        return Calls.on(this, "scatter_add", dim, index, source);
    }

    /** Returns this tensor with {@code alpha} times each slice of a source added where the index says. */
    default T indexAdd(int dim, Operand index, Operand source, Number alpha) {
        return Calls.on(this, "index_add", dim, index, source, alpha);
    }

    /** From this gradient of {@link #indexSelect}'s result, returns that of its input. */
    default T indexSelectBackward(Shape inputShape, int dim, Operand index) {
        return Calls.on(this, "index_select_backward", inputShape, dim, index);
    }

    /** From this gradient of {@link #gather}'s result, returns that of its input. */
    default T gatherBackward(Operand input, int dim, Operand index) {
        return Calls.on(this, "gather_backward", input, dim, index);
    }

    /** As {@link #gatherBackward}, as sparse entries in the row-major order of the index. */
    default SparseEntries<T> gatherSparseBackward(Operand input, int dim, Operand index) {
        List<Object> outputs = call("gather_sparse_backward", input, dim, index, this);
        return new SparseEntries<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** From this gradient of {@link #maskedSelect}'s result, returns that of its broadcast input. */
    default T maskedSelectBackward(Operand input, Operand mask) {
        return Calls.on(this, "masked_select_backward", input, mask);
    }
}
