package io.sparktensor.cpu.math;

/**
 * The steps of exp and log of a float that come before and after a polynomial, from operations that IEEE 754 defines
 * exactly. The Vector API's own exp and log change their bits when the JIT compiles them.
 */
public final class FloatExponentials {
    public static final int FRACTION_BITS = 23;
    public static final int FRACTION_MASK = (1 << FRACTION_BITS) - 1;
    public static final float LOG2_E = 1.442695f;

    /** So short that its product with any exponent is exact. */
    public static final float LN2_HIGH = 0x1.62e4p-1f;

    public static final float LN2_LOW = 0x1.7f7d1cp-20f;

    /** Adding it rounds to a whole number, and leaves that number plus twice the exponent bias in the low bits. */
    public static final float ROUNDER = 0x1.8p23f + 2 * Float.MAX_EXPONENT;

    public static final int SQRT_HALF_BITS = Float.floatToRawIntBits((float) Math.sqrt(0.5));

    /** Added to a number's bits, it makes the exponent step up at the root of two. */
    public static final int CENTRING = Float.floatToRawIntBits(1) - SQRT_HALF_BITS;

    /** With a biased exponent in its low bits, this is the exponent plus {@link #EXPONENT_OFFSET}. */
    public static final int WHOLE_BITS = Float.floatToRawIntBits(0x1p23f);

    public static final float EXPONENT_OFFSET = 0x1p23f + Float.MAX_EXPONENT;

    private FloatExponentials() {}

    /** Returns r of x = n log 2 + r. */
    public static float expRemainder(float x) {
        float n = x * LOG2_E + ROUNDER - ROUNDER;
        return x - n * LN2_HIGH - n * LN2_LOW;
    }

    /** Returns exp(x) from exp(r), scaling by 2^n in two halves, neither of which can overflow. */
    public static float expScaled(float x, float expOfRemainder) {
        int bits = Float.floatToRawIntBits(x * LOG2_E + ROUNDER);
        int half = bits >>> 1;
        return expOfRemainder
                * Float.intBitsToFloat(half << FRACTION_BITS)
                * Float.intBitsToFloat((bits - half) << FRACTION_BITS);
    }

    /** Returns s = f / (2 + f) of x = 2^n (1 + f), for which log(1 + f) = 2 atanh(s). */
    public static float logRatio(float x) {
        float f = fraction(Float.floatToRawIntBits(x) + CENTRING);
        return f / (f + 2);
    }

    /** Returns log(x) from s and (2 atanh(s) - 2 s) / s^3, or NaN unless x is a positive normal number. */
    public static float logAssembled(float x, float s, float series) {
        int bits = Float.floatToRawIntBits(x) + CENTRING;
        float n = Float.intBitsToFloat((bits >>> FRACTION_BITS) | WHOLE_BITS) - EXPONENT_OFFSET;
        float f = fraction(bits);
        float log = n * LN2_HIGH + (f - (s * (f - s * s * series) - n * LN2_LOW));
        return x >= Float.MIN_NORMAL && x <= Float.MAX_VALUE ? log : Float.NaN;
    }

    private static float fraction(int centredBits) {
        return Float.intBitsToFloat((centredBits & FRACTION_MASK) + SQRT_HALF_BITS) - 1;
    }
}
