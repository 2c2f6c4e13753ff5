package io.sparktensor.cpu.math;

/**
 * The steps of exp and log of a double that come before and after a polynomial, from operations that IEEE 754 defines
 * exactly. The Vector API's own exp and log change their bits when the JIT compiles them.
 */
public final class DoubleExponentials {
    public static final int FRACTION_BITS = 52;
    public static final long FRACTION_MASK = (1L << FRACTION_BITS) - 1;
    public static final double LOG2_E = 1.4426950408889634;

    /** So short that its product with any exponent is exact. */
    public static final double LN2_HIGH = 0x1.62e42fefa2p-1;

    public static final double LN2_LOW = 0x1.9ef35793c7673p-41;

    /** Adding it rounds to a whole number, and leaves that number plus twice the exponent bias in the low bits. */
    public static final double ROUNDER = 0x1.8p52 + 2 * Double.MAX_EXPONENT;

    public static final long SQRT_HALF_BITS = Double.doubleToRawLongBits(Math.sqrt(0.5));

    /** Added to a number's bits, it makes the exponent step up at the root of two. */
    public static final long CENTRING = Double.doubleToRawLongBits(1) - SQRT_HALF_BITS;

    /** With a biased exponent in its low bits, this is the exponent plus {@link #EXPONENT_OFFSET}. */
    public static final long WHOLE_BITS = Double.doubleToRawLongBits(0x1p52);

    public static final double EXPONENT_OFFSET = 0x1p52 + Double.MAX_EXPONENT;

    private DoubleExponentials() {}

    /** Returns r of x = n log 2 + r. */
    public static double expRemainder(double x) {
        double n = x * LOG2_E + ROUNDER - ROUNDER;
        return x - n * LN2_HIGH - n * LN2_LOW;
    }

    /** Returns exp(x) from exp(r), scaling by 2^n in two halves, neither of which can overflow. */
    public static double expScaled(double x, double expOfRemainder) {
        long bits = Double.doubleToRawLongBits(x * LOG2_E + ROUNDER);
        long half = bits >>> 1;
        return expOfRemainder
                * Double.longBitsToDouble(half << FRACTION_BITS)
                * Double.longBitsToDouble((bits - half) << FRACTION_BITS);
    }

    /** Returns s = f / (2 + f) of x = 2^n (1 + f), for which log(1 + f) = 2 atanh(s). */
    public static double logRatio(double x) {
        double f = fraction(Double.doubleToRawLongBits(x) + CENTRING);
        return f / (f + 2);
    }

    /** Returns log(x) from s and (2 atanh(s) - 2 s) / s^3, or NaN unless x is a positive normal number. */
    public static double logAssembled(double x, double s, double series) {
        long bits = Double.doubleToRawLongBits(x) + CENTRING;
        double n = Double.longBitsToDouble((bits >>> FRACTION_BITS) | WHOLE_BITS) - EXPONENT_OFFSET;
        double f = fraction(bits);
        double log = n * LN2_HIGH + (f - (s * (f - s * s * series) - n * LN2_LOW));
        return x >= Double.MIN_NORMAL && x <= Double.MAX_VALUE ? log : Double.NaN;
    }

    private static double fraction(long centredBits) {
        return Double.longBitsToDouble((centredBits & FRACTION_MASK) + SQRT_HALF_BITS) - 1;
    }
}
