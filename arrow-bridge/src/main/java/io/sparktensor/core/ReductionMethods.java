package io.sparktensor.core;

import java.util.List;

/**
 * Reductions, scans and sorts. A negative dimension counts from the end.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface ReductionMethods<T> extends TensorValue<T> {
    /** Values in order, and the int64 position that each came from. */
    record Sorted<T>(T values, T indices) {}

    /** Returns the sum, along some dimensions or, without any, along all. */
    default T sum(int... dims) {
        return Calls.on(this, "sum", dims);
    }

    /** As {@link #sum(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T sum(int[] dims, boolean keepdim) {
        return Calls.on(this, "sum", dims, keepdim);
    }

    /** Returns the product, along some dimensions or, without any, along all. */
    default T prod(int... dims) {
        return Calls.on(this, "prod", dims);
    }

    /** As {@link #prod(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T prod(int[] dims, boolean keepdim) {
        return Calls.on(this, "prod", dims, keepdim);
    }

    /** Returns the mean, along some dimensions or, without any, along all. */
    default T mean(int... dims) {
        return Calls.on(this, "mean", dims);
    }

    /** As {@link #mean(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T mean(int[] dims, boolean keepdim) {
        return Calls.on(this, "mean", dims, keepdim);
    }

    /** Returns the sample variance, along some dimensions or, without any, along all. */
    default T var(int... dims) {
        return Calls.on(this, "var", dims);
    }

    /** Returns the variance with {@code count - correction} degrees of freedom. */
    default T var(int[] dims, double correction, boolean keepdim) {
        return Calls.on(this, "var", dims, correction, keepdim);
    }

    /** Returns the sample standard deviation, along some dimensions or, without any, along all. */
    default T std(int... dims) {
        return Calls.on(this, "std", dims);
    }

    /** Returns the standard deviation with {@code count - correction} degrees of freedom. */
    default T std(int[] dims, double correction, boolean keepdim) {
        return Calls.on(this, "std", dims, correction, keepdim);
    }

    /** Returns the largest element or NaN, along some dimensions or, without any, along all. */
    default T amax(int... dims) {
        return Calls.on(this, "amax", dims);
    }

    /** As {@link #amax(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T amax(int[] dims, boolean keepdim) {
        return Calls.on(this, "amax", dims, keepdim);
    }

    /** Returns the smallest element or NaN, along some dimensions or, without any, along all. */
    default T amin(int... dims) {
        return Calls.on(this, "amin", dims);
    }

    /** As {@link #amin(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T amin(int[] dims, boolean keepdim) {
        return Calls.on(this, "amin", dims, keepdim);
    }

    /** Returns whether any element is nonzero, along some dimensions or, without any, along all. */
    default T any(int... dims) {
        return Calls.on(this, "any", dims);
    }

    /** As {@link #any(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T any(int[] dims, boolean keepdim) {
        return Calls.on(this, "any", dims, keepdim);
    }

    /** Returns whether all elements are nonzero, along some dimensions or, without any, along all. */
    default T all(int... dims) {
        return Calls.on(this, "all", dims);
    }

    /** As {@link #all(int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T all(int[] dims, boolean keepdim) {
        return Calls.on(this, "all", dims, keepdim);
    }

    /** Returns the row-major position of the first NaN, or else of the first largest element. */
    default T argmax() {
        return Calls.on(this, "argmax");
    }

    /** Returns the position of the first NaN, or else of the first largest element, along a dimension. */
    default T argmax(int dim) {
        return Calls.on(this, "argmax", dim);
    }

    /** As {@link #argmax(int)}; with {@code keepdim} the dimension stays, at size 1. */
    default T argmax(int dim, boolean keepdim) {
        return Calls.on(this, "argmax", dim, keepdim);
    }

    /** Returns the row-major position of the first NaN, or else of the first smallest element. */
    default T argmin() {
        return Calls.on(this, "argmin");
    }

    /** Returns the position of the first NaN, or else of the first smallest element, along a dimension. */
    default T argmin(int dim) {
        return Calls.on(this, "argmin", dim);
    }

    /** As {@link #argmin(int)}; with {@code keepdim} the dimension stays, at size 1. */
    default T argmin(int dim, boolean keepdim) {
        return Calls.on(this, "argmin", dim, keepdim);
    }

    /** Returns the 2-norm of all elements. */
    default T norm() {
        return Calls.on(this, "norm");
    }

    /** Returns the vector p-norm along some dimensions or, without any, along all. */
    default T norm(double p, int... dims) {
        return Calls.on(this, "norm", p, dims);
    }

    /** As {@link #norm(double, int...)}; with {@code keepdim} the dimensions stay, at size 1. */
    default T norm(double p, int[] dims, boolean keepdim) {
        return Calls.on(this, "norm", p, dims, keepdim);
    }

    /** Returns the p-norm of {@code this - other}. */
    default T dist(Operand other, double p) {
        return Calls.on(this, "dist", other, p);
    }

    /** Returns the vectors along a dimension, scaled to a p-norm of 1. */
    default T normalize(double p, int dim) {
        return Calls.on(this, "normalize", p, dim);
    }

    /** Returns the cosine of the angle between the vectors along a dimension. */
    default T cosineSimilarity(Operand other, int dim) {
        return Calls.on(this, "cosine_similarity", other, dim);
    }

    /** Returns the Euclidean distance of each row of this matrix from each row of another. Batches broadcast. */
    default T cdist(Operand other) {
        return Calls.on(this, "cdist", other);
    }

    /** As {@link #cdist(Operand)}, in the p-norm for a p from 0 to infinity. */
    default T cdist(Operand other, double p) {
        return Calls.on(this, "cdist", other, p);
    }

    /** Returns running sums along a dimension. */
    default T cumsum(int dim) {
        return Calls.on(this, "cumsum", dim);
    }

    /** Returns {@code exp(this)}, scaled to sum to 1 along a dimension. */
    default T softmax(int dim) {
        return Calls.on(this, "softmax", dim);
    }

    /** Returns the logarithm of {@link #softmax}, without underflow. */
    default T logSoftmax(int dim) {
        return Calls.on(this, "log_softmax", dim);
    }

    /** Sorts stably along a dimension, with NaN above every number. */
    default Sorted<T> sort(int dim, boolean descending) {
        List<Object> outputs = Calls.all(this, "sort", dim, descending);
        return new Sorted<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Returns the k largest or smallest elements along a dimension, in order. */
    default Sorted<T> topk(long k, int dim, boolean largest) {
        List<Object> outputs = Calls.all(this, "topk", k, dim, largest);
        return new Sorted<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }
}
