package io.sparktensor.core;

import org.jspecify.annotations.Nullable;

/**
 * Elementwise arithmetic, with PyTorch's broadcasting and promotion.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface ArithmeticMethods<T> extends TensorValue<T> {
    /** Returns the elements raised to a minimum and then lowered to a maximum; one bound may be null. */
    default T clamp(@Nullable Operand min, @Nullable Operand max) {
        return Calls.on(this, "clamp", min, max);
    }

    /** As {@link #clamp(Operand, Operand)}, with numbers. */
    default T clamp(@Nullable Number min, @Nullable Number max) {
        return Calls.on(this, "clamp", min, max);
    }

    /** The same as {@link #clamp(Number, Number)}. */
    default T clip(@Nullable Number min, @Nullable Number max) {
        return clamp(min, max);
    }

    /** Returns the {@code n}-th derivative of {@code digamma}. */
    default T polygamma(int n) {
        return Calls.with(this, "polygamma", n, this);
    }

    /** Returns a sum of products in Einstein's notation, of this tensor and then the others. */
    default T einsum(String equation, Operand... others) {
        return Calls.with(this, "einsum", equation, Calls.prepend(this, others));
    }

    /** Sums products over so many last dimensions of this tensor and first ones of the other. */
    default T tensordot(Operand other, int dims) {
        return Calls.on(this, "tensordot", other, dims);
    }

    /** Sums products over pairs of dimensions. */
    default T tensordot(Operand other, int[] dims, int[] dimsOther) {
        return Calls.on(this, "tensordot", other, dims, dimsOther);
    }
}
