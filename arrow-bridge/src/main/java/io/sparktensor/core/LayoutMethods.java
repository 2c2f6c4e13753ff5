package io.sparktensor.core;

/**
 * Operators that only move elements. On a local tensor they share its array wherever strides allow.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface LayoutMethods<T> extends TensorValue<T> {
    /** Returns the elements, in row-major order, under another shape; one size may be -1. */
    default T reshape(long... shape) {
        return Calls.on(this, "reshape", shape);
    }

    /** Returns the vector of all elements. */
    default T flatten() {
        return Calls.on(this, "flatten");
    }

    /** Merges a range of dimensions, both ends included, into one. */
    default T flatten(int startDim, int endDim) {
        return Calls.on(this, "flatten", startDim, endDim);
    }

    /** Removes every dimension of size 1. */
    default T squeeze() {
        return Calls.on(this, "squeeze");
    }

    /** Removes a dimension if its size is 1. */
    default T squeeze(int dim) {
        return Calls.on(this, "squeeze", dim);
    }

    /** Inserts a dimension of size 1. */
    default T unsqueeze(int dim) {
        return Calls.on(this, "unsqueeze", dim);
    }

    /** Repeats dimensions of size 1 and adds leading ones; -1 keeps a size. */
    default T expand(long... size) {
        return Calls.on(this, "expand", size);
    }

    /** Returns the tensor whose dimension {@code i} is this one's {@code dims[i]}. */
    default T permute(int... dims) {
        return Calls.on(this, "permute", dims);
    }

    /** Swaps two dimensions. */
    default T transpose(int dim0, int dim1) {
        return Calls.on(this, "transpose", dim0, dim1);
    }

    /** Transposes a matrix, or each matrix of a batch. */
    default T transpose() {
        return transpose(-2, -1);
    }

    /** Returns some consecutive positions along a dimension. */
    default T narrow(int dim, long start, long length) {
        return Calls.on(this, "narrow", dim, start, length);
    }

    /** Returns {@code start:end:step} along a dimension, as in Python; the step is positive. */
    default T slice(int dim, long start, long end, long step) {
        return Calls.on(this, "slice", dim, start, end, step);
    }

    /** Returns the elements that strides and an offset address in this tensor's row-major order. */
    default T asStrided(long[] size, long[] stride, long offset) {
        return Calls.on(this, "as_strided", size, stride, offset);
    }

    /** Joins this tensor and others along a dimension that they have. */
    default T cat(int dim, Operand... others) {
        return Calls.with(this, "cat", Calls.prepend(this, others), dim);
    }

    /** Joins this tensor and others of its shape along a new dimension. */
    default T stack(int dim, Operand... others) {
        return Calls.with(this, "stack", Calls.prepend(this, others), dim);
    }

    /** Zeroes what is above a diagonal of each matrix; 0 is the main one, and 1 the next above. */
    default T tril(long diagonal) {
        return Calls.on(this, "tril", diagonal);
    }

    /** Zeroes what is below a diagonal of each matrix; 0 is the main one, and 1 the next above. */
    default T triu(long diagonal) {
        return Calls.on(this, "triu", diagonal);
    }

    /** Returns the main diagonal of the first two dimensions. */
    default T diagonal() {
        return Calls.on(this, "diagonal");
    }

    /** Returns a diagonal between two dimensions, as the last dimension. */
    default T diagonal(long offset, int dim1, int dim2) {
        return Calls.on(this, "diagonal", offset, dim1, dim2);
    }

    /** Returns the square matrix with this vector on its diagonal, or the diagonal of this matrix. */
    default T diag() {
        return Calls.on(this, "diag");
    }

    /** As {@link #diag()}, for a diagonal above the main one, or below it if negative. */
    default T diag(long diagonal) {
        return Calls.on(this, "diag", diagonal);
    }
}
