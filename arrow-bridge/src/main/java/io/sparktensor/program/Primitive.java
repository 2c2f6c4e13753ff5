package io.sparktensor.program;

/**
 * The elementwise operations. Operands have one dtype, which the result shares unless said otherwise. Integers wrap
 * around; floats follow IEEE 754.
 */
public enum Primitive {
    /** To the instruction's dtype. A float is truncated toward zero; any value but zero is true. */
    CAST(1),
    NEGATE(1),
    ABS(1),
    ADD(2),
    SUBTRACT(2),
    MULTIPLY(2),
    /** Integers round toward zero. Here and in the next three, an integer divisor of zero is an error. */
    DIVIDE(2),
    /** As Python's {@code //}. */
    FLOOR_DIVIDE(2),
    /** With the sign of the dividend. */
    FMOD(2),
    /** With the sign of the divisor. */
    REMAINDER(2),
    /** An integer to a negative power is 0, unless it is 1 or -1. */
    POWER(2),
    /** NaN if either operand is; on bools, "or". */
    MAXIMUM(2),
    /** NaN if either operand is; on bools, "and". */
    MINIMUM(2),

    // These give bool.
    EQUAL(2),
    NOT_EQUAL(2),
    LESS(2),
    LESS_EQUAL(2),

    /** A bool condition, the value where it holds, and the value where it does not. */
    WHERE(3),

    // These take floats only.
    SQRT(1),
    EXP(1),
    EXPM1(1),
    LOG(1),
    LOG1P(1),
    SIN(1),
    COS(1),
    TAN(1),
    ASIN(1),
    ACOS(1),
    ATAN(1),
    SINH(1),
    COSH(1),
    TANH(1),
    FLOOR(1),
    CEIL(1),
    /** Halves go to the even neighbour. */
    ROUND(1),
    TRUNCATE(1),
    ERF(1),
    ERFC(1),
    ERFINV(1),
    LGAMMA(1),
    DIGAMMA(1),
    I0(1),
    COPY_SIGN(2),
    ATAN2(2),
    HYPOT(2),
    IGAMMA(2),
    IGAMMAC(2),
    /** The order, then the argument. */
    POLYGAMMA(2),

    // These take int64 only.
    BITWISE_AND(2),
    /** 53 random bits for a seed and a counter. */
    RANDOM_BITS(2),
    /** For a seed, a length and a position, where a random permutation of that length sends the position. */
    PERMUTED_INDEX(3);

    private final int arity;

    Primitive(int arity) {
        this.arity = arity;
    }

    public int arity() {
        return arity;
    }

    public boolean isComparison() {
        return this == EQUAL || this == NOT_EQUAL || this == LESS || this == LESS_EQUAL;
    }
}
