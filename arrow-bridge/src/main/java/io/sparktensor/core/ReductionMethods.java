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

    /** The different elements of a tensor, where each element stands among them, and how often each occurs. */
    record Unique<T>(T values, T inverseIndices, T counts) {}

    /** Returns the sum, along some dimensions or, without any, along all. */

    /** Returns the largest element. */
    default T max() {
        return Calls.on(this, "max");
    }

    /** Returns the largest elements along a dimension, and their places. */
    default Sorted<T> max(int dim) {
        return max(dim, false);
    }

    /** As {@link #max(int)}; with {@code keepdim} the dimension stays, at size 1. */
    default Sorted<T> max(int dim, boolean keepdim) {
        List<Object> outputs = Calls.all(this, "max", dim, keepdim);
        return new Sorted<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Returns the largest of two elements at each place. */
    default T max(Operand other) {
        return Calls.on(this, "max", other);
    }

    /** Returns the smallest element. */
    default T min() {
        return Calls.on(this, "min");
    }

    /** Returns the smallest elements along a dimension, and their places. */
    default Sorted<T> min(int dim) {
        return min(dim, false);
    }

    /** As {@link #min(int)}; with {@code keepdim} the dimension stays, at size 1. */
    default Sorted<T> min(int dim, boolean keepdim) {
        List<Object> outputs = Calls.all(this, "min", dim, keepdim);
        return new Sorted<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Returns the smallest of two elements at each place. */
    default T min(Operand other) {
        return Calls.on(this, "min", other);
    }

    /** Returns the middle element. */
    default T median() {
        return Calls.on(this, "median");
    }

    /** Returns the middle elements along a dimension, and their places. */
    default Sorted<T> median(int dim) {
        return median(dim, false);
    }

    /** As {@link #median(int)}; with {@code keepdim} the dimension stays, at size 1. */
    default Sorted<T> median(int dim, boolean keepdim) {
        List<Object> outputs = Calls.all(this, "median", dim, keepdim);
        return new Sorted<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }
}
