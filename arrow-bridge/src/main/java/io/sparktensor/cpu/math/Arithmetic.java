package io.sparktensor.cpu.math;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;

/** Division and powers, where PyTorch's differ from Java's. */
public final class Arithmetic {
    private Arithmetic() {}

    /** Returns an integer that is about to divide, unless it is zero. */
    public static long divisor(long value) {
        if (value == 0) {
            throw divisionByZero();
        }
        return value;
    }

    public static TensorException divisionByZero() {
        return Kind.ZERO_DIVISION.error("integer division by zero");
    }

    /** Goes through the exact remainder, because the floor of a rounded quotient makes 1.0 // 0.1 ten, not nine. */
    public static double floorDivide(double x, double y) {
        return y == 0 ? x / y : floored((x - x % y) / y - (wrapsAround(x % y, y) ? 1 : 0), x / y);
    }

    public static float floorDivide(float x, float y) {
        return y == 0 ? x / y : (float) floored((x - x % y) / y - (wrapsAround(x % y, y) ? 1 : 0), x / y);
    }

    public static double remainder(double x, double y) {
        double rest = x % y;
        return wrapsAround(rest, y) ? rest + y : rest;
    }

    /** As C's {@code pow}, for which 1 to any power, and -1 to an infinite one, is 1. */
    public static double power(double base, double exponent) {
        if (exponent == 2) {
            return base * base;
        }
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
    }

    public static long integerPower(long base, long exponent) {
        if (exponent < 0 && base != 1 && base != -1) {
            return 0;
        }
        long result = 1;
        long square = base;
        for (long rest = exponent; rest != 0; rest >>>= 1) {
            result *= (rest & 1) == 0 ? 1 : square;
            square *= square;
        }
        return result;
    }

    private static boolean wrapsAround(double rest, double divisor) {
        return rest != 0 && (divisor < 0) != (rest < 0);
    }

    private static double floored(double nearlyWhole, double quotient) {
        if (nearlyWhole == 0) {
            return Math.copySign(0, quotient);
        }
        double floor = Math.floor(nearlyWhole);
        return nearlyWhole - floor > 0.5 ? floor + 1 : floor;
    }
}
