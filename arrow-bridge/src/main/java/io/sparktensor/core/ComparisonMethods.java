package io.sparktensor.core;

import java.util.List;
import java.util.Optional;

/**
 * Comparisons, logic and questions about whole tensors. NaN equals nothing.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface ComparisonMethods<T> extends TensorValue<T> {
    /** Returns where {@code this == other}. */
    default T eq(Operand other) {
        return Calls.on(this, "eq", other);
    }

    /** As {@link #eq(Operand)}, with a number. */
    default T eq(Number other) {
        return Calls.on(this, "eq", other);
    }

    /** Returns where {@code this != other}. */
    default T ne(Operand other) {
        return Calls.on(this, "ne", other);
    }

    /** As {@link #ne(Operand)}, with a number. */
    default T ne(Number other) {
        return Calls.on(this, "ne", other);
    }

    /** Returns where {@code this >= other}. */
    default T ge(Operand other) {
        return Calls.on(this, "ge", other);
    }

    /** As {@link #ge(Operand)}, with a number. */
    default T ge(Number other) {
        return Calls.on(this, "ge", other);
    }

    /** Returns where {@code this > other}. */
    default T gt(Operand other) {
        return Calls.on(this, "gt", other);
    }

    /** As {@link #gt(Operand)}, with a number. */
    default T gt(Number other) {
        return Calls.on(this, "gt", other);
    }

    /** Returns where {@code this <= other}. */
    default T le(Operand other) {
        return Calls.on(this, "le", other);
    }

    /** As {@link #le(Operand)}, with a number. */
    default T le(Number other) {
        return Calls.on(this, "le", other);
    }

    /** Returns where {@code this < other}. */
    default T lt(Operand other) {
        return Calls.on(this, "lt", other);
    }

    /** As {@link #lt(Operand)}, with a number. */
    default T lt(Number other) {
        return Calls.on(this, "lt", other);
    }

    /** Returns where both are nonzero. */
    default T logicalAnd(Operand other) {
        return Calls.on(this, "logical_and", other);
    }

    /** Returns where either is nonzero. */
    default T logicalOr(Operand other) {
        return Calls.on(this, "logical_or", other);
    }

    /** Returns where exactly one is nonzero. */
    default T logicalXor(Operand other) {
        return Calls.on(this, "logical_xor", other);
    }

    /** Returns where the elements are zero. */
    default T logicalNot() {
        return Calls.on(this, "logical_not");
    }

    /** Returns where the elements are NaN. */
    default T isnan() {
        return Calls.on(this, "isnan");
    }

    /** Returns where the elements are neither NaN nor infinite. */
    default T isfinite() {
        return Calls.on(this, "isfinite");
    }

    /** Returns where the elements are infinite. */
    default T isinf() {
        return Calls.on(this, "isinf");
    }

    /** Returns where the sign bit is set, as it is in -0.0. */
    default T signbit() {
        return Calls.on(this, "signbit");
    }

    /** Returns this tensor where a bool condition holds, and the other where it does not. */
    default T where(Operand condition, Operand other) {
        return Calls.with(this, "where", condition, this, other);
    }

    /** As {@link #where(Operand, Operand)}, with a number. */
    default T where(Operand condition, Number other) {
        return where(condition, Scalar.of(other));
    }

    /** Tells whether the shapes and all elements are equal. */
    default boolean equal(Operand other) {
        return Calls.test(this, "equal", other);
    }

    /** Tells whether the shapes or any elements differ. */
    default boolean notEqualAny(Operand other) {
        return Calls.test(this, "not_equal_any", other);
    }

    /** Tells whether all elements are close, within a relative 1e-5 and an absolute 1e-8. */
    default boolean allclose(Operand other) {
        return Calls.test(this, "allclose", other);
    }

    /** Tells whether {@code abs(this - other) <= atol + rtol * abs(other)} everywhere. */
    default boolean allclose(Operand other, double rtol, double atol, boolean equalNan) {
        return Calls.test(this, "allclose", other, rtol, atol, equalNan);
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
