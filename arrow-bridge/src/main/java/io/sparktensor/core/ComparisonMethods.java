package io.sparktensor.core;

import java.util.List;
import java.util.Optional;

/**
 * Comparisons, logic and questions about whole tensors. NaN equals nothing.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface ComparisonMethods<T> extends TensorValue<T> {
    /** Returns this tensor where a bool condition holds, and the other where it does not. */
    default T where(Operand condition, Operand other) {
        return Calls.with(this, "where", condition, this, other);
    }

    /** As {@link #where(Operand, Operand)}, with a number. */
    default T where(Operand condition, Number other) {
        return where(condition, Scalar.of(other));
    }

    /** Tells whether any element equals a value. */
    default boolean contains(Number value) {
        return Calls.test(this, "contains", value);
    }

    /** Returns the int64 coordinates of the first element, in row-major order, that equals a value. */
    default Optional<T> find(Number value) {
        List<Object> outputs = Calls.all(this, "find", value);
        return (Boolean) outputs.get(0) ? Optional.of(Calls.tensor(this, outputs, 1)) : Optional.empty();
    }
}
