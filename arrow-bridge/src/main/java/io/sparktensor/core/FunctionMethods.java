package io.sparktensor.core;

/**
 * Functions of each element. Integers give float32, except in rounding.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface FunctionMethods<T> extends TensorValue<T> {
    /** Returns the exponential. */
    default T exp() {
        return Calls.on(this, "exp");
    }

    /** Returns {@code exp(x) - 1}, accurately near 0. */
    default T expm1() {
        return Calls.on(this, "expm1");
    }

    /** Returns the natural logarithm. */
    default T log() {
        return Calls.on(this, "log");
    }

    /** Returns {@code log(1 + x)}, accurately near 0. */
    default T log1p() {
        return Calls.on(this, "log1p");
    }

    /** Returns the square root. */
    default T sqrt() {
        return Calls.on(this, "sqrt");
    }

    /** Returns {@code 1 / sqrt(x)}. */
    default T rsqrt() {
        return Calls.on(this, "rsqrt");
    }

    /** Returns {@code 1 / x}. */
    default T reciprocal() {
        return Calls.on(this, "reciprocal");
    }

    /** Returns {@code 1 / (1 + exp(-x))}. */
    default T sigmoid() {
        return Calls.on(this, "sigmoid");
    }

    /** Returns the sine. */
    default T sin() {
        return Calls.on(this, "sin");
    }

    /** Returns the cosine. */
    default T cos() {
        return Calls.on(this, "cos");
    }

    /** Returns the tangent. */
    default T tan() {
        return Calls.on(this, "tan");
    }

    /** Returns the inverse sine. */
    default T asin() {
        return Calls.on(this, "asin");
    }

    /** Returns the inverse cosine. */
    default T acos() {
        return Calls.on(this, "acos");
    }

    /** Returns the inverse tangent. */
    default T atan() {
        return Calls.on(this, "atan");
    }

    /** Returns the hyperbolic sine. */
    default T sinh() {
        return Calls.on(this, "sinh");
    }

    /** Returns the hyperbolic cosine. */
    default T cosh() {
        return Calls.on(this, "cosh");
    }

    /** Returns the hyperbolic tangent. */
    default T tanh() {
        return Calls.on(this, "tanh");
    }

    /** Returns the error function. */
    default T erf() {
        return Calls.on(this, "erf");
    }

    /** Returns {@code 1 - erf(x)}, accurately in the tail. */
    default T erfc() {
        return Calls.on(this, "erfc");
    }

    /** Returns the inverse of the error function. */
    default T erfinv() {
        return Calls.on(this, "erfinv");
    }

    /** Returns the logarithm of the gamma function's absolute value. */
    default T lgamma() {
        return Calls.on(this, "lgamma");
    }

    /** Returns the derivative of {@link #lgamma}. */
    default T digamma() {
        return Calls.on(this, "digamma");
    }

    /** Returns the modified Bessel function of the first kind and order 0. */
    default T i0() {
        return Calls.on(this, "i0");
    }

    /** Returns the elements rounded down. */
    default T floor() {
        return Calls.on(this, "floor");
    }

    /** Returns the elements rounded up. */
    default T ceil() {
        return Calls.on(this, "ceil");
    }

    /** Returns the nearest integers; halves go to the even one. */
    default T round() {
        return Calls.on(this, "round");
    }

    /** Returns the elements rounded toward zero. */
    default T trunc() {
        return Calls.on(this, "trunc");
    }

    /** Returns a derivative of {@link #digamma}. */
    default T polygamma(int order) {
        return Calls.with(this, "polygamma", order, this);
    }

    /** Returns {@code sqrt(this^2 + other^2)}, without overflow. */
    default T hypot(Operand other) {
        return Calls.on(this, "hypot", other);
    }

    /** Returns the angle of the point {@code (other, this)}. */
    default T atan2(Operand other) {
        return Calls.on(this, "atan2", other);
    }

    /** Returns the regularized lower incomplete gamma function, with this tensor as its parameter. */
    default T igamma(Operand other) {
        return Calls.on(this, "igamma", other);
    }

    /** Returns {@code 1 - igamma(other)}, accurately in the tail. */
    default T igammac(Operand other) {
        return Calls.on(this, "igammac", other);
    }
}
