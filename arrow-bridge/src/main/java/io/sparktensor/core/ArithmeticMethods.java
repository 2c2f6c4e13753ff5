package io.sparktensor.core;

import org.jspecify.annotations.Nullable;

/**
 * Elementwise arithmetic, with PyTorch's broadcasting and promotion.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface ArithmeticMethods<T> extends TensorValue<T> {
    /** Returns {@code this + other}. */
    default T add(Operand other) {
        return Calls.on(this, "add", other);
    }

    /** As {@link #add(Operand)}, with a number. */
    default T add(Number other) {
        return Calls.on(this, "add", other);
    }

    /** Returns {@code this + alpha * other}. */
    default T add(Operand other, Number alpha) {
        return Calls.on(this, "add", other, alpha);
    }

    /** Returns {@code this - other}. */
    default T sub(Operand other) {
        return Calls.on(this, "sub", other);
    }

    /** As {@link #sub(Operand)}, with a number. */
    default T sub(Number other) {
        return Calls.on(this, "sub", other);
    }

    /** Returns {@code this - alpha * other}. */
    default T sub(Operand other, Number alpha) {
        return Calls.on(this, "sub", other, alpha);
    }

    /** Returns {@code this * other}. */
    default T mul(Operand other) {
        return Calls.on(this, "mul", other);
    }

    /** As {@link #mul(Operand)}, with a number. */
    default T mul(Number other) {
        return Calls.on(this, "mul", other);
    }

    /** Returns {@code this / other}; integers give float32. */
    default T div(Operand other) {
        return Calls.on(this, "div", other);
    }

    /** As {@link #div(Operand)}, with a number. */
    default T div(Number other) {
        return Calls.on(this, "div", other);
    }

    /** Returns the quotient, rounded by the mode {@code "trunc"} or {@code "floor"}. */
    default T div(Operand other, String roundingMode) {
        return Calls.on(this, "div", other, roundingMode);
    }

    /** Returns the remainder with the sign of this tensor. */
    default T fmod(Operand other) {
        return Calls.on(this, "fmod", other);
    }

    /** As {@link #fmod(Operand)}, with a number. */
    default T fmod(Number other) {
        return Calls.on(this, "fmod", other);
    }

    /** Returns the remainder with the sign of the divisor. */
    default T remainder(Operand other) {
        return Calls.on(this, "remainder", other);
    }

    /** As {@link #remainder(Operand)}, with a number. */
    default T remainder(Number other) {
        return Calls.on(this, "remainder", other);
    }

    /** Returns the elements to a power; exactly for integers. */
    default T pow(Operand exponent) {
        return Calls.on(this, "pow", exponent);
    }

    /** As {@link #pow(Operand)}, with a number. */
    default T pow(Number exponent) {
        return Calls.on(this, "pow", exponent);
    }

    /** Returns the larger elements, or NaN where either is. */
    default T maximum(Operand other) {
        return Calls.on(this, "maximum", other);
    }

    /** Returns the smaller elements, or NaN where either is. */
    default T minimum(Operand other) {
        return Calls.on(this, "minimum", other);
    }

    /** Returns {@code -this}. */
    default T neg() {
        return Calls.on(this, "neg");
    }

    /** Returns the absolute values. */
    default T abs() {
        return Calls.on(this, "abs");
    }

    /** Returns -1, 0 or 1 for each element; 0 for NaN. */
    default T sign() {
        return Calls.on(this, "sign");
    }

    /** Returns 0 in the place of what is negative. */
    default T relu() {
        return Calls.on(this, "relu");
    }

    /** Returns the elements raised to a minimum and then lowered to a maximum; one bound may be null. */
    default T clamp(@Nullable Operand min, @Nullable Operand max) {
        return Calls.on(this, "clamp", min, max);
    }

    /** As {@link #clamp(Operand, Operand)}, with numbers. */
    default T clamp(@Nullable Number min, @Nullable Number max) {
        return Calls.on(this, "clamp", min, max);
    }

    /** Returns {@code this + value * tensor1 * tensor2}. */
    default T addcmul(Operand tensor1, Operand tensor2, Number value) {
        return Calls.on(this, "addcmul", tensor1, tensor2, value);
    }

    /** Returns {@code this + value * tensor1 / tensor2}. */
    default T addcdiv(Operand tensor1, Operand tensor2, Number value) {
        return Calls.on(this, "addcdiv", tensor1, tensor2, value);
    }

    /** Returns {@code this + weight * (end - this)}, exactly at weights 0 and 1. */
    default T lerp(Operand end, Operand weight) {
        return Calls.on(this, "lerp", end, weight);
    }

    /** As {@link #lerp(Operand, Operand)}, with one weight. */
    default T lerp(Operand end, Number weight) {
        return Calls.on(this, "lerp", end, weight);
    }

    /** Returns the elements as another dtype; floats are truncated toward zero. */
    default T to(DType dtype) {
        return Calls.on(this, "to", dtype);
    }

    /** Returns the product of vectors, matrices, or batches of matrices that broadcast. */
    default T matmul(Operand other) {
        return Calls.on(this, "matmul", other);
    }

    /** Returns the inner product of two vectors. */
    default T dot(Operand other) {
        return Calls.on(this, "dot", other);
    }
}
