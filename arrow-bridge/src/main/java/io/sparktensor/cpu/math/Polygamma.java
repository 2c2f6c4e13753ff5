package io.sparktensor.cpu.math;

/** The derivatives of the logarithm of the gamma function. Commons Numbers has two of them, to eight digits only. */
public final class Polygamma {
    /** The Bernoulli numbers B2, B4, and so on. */
    private static final double[] BERNOULLI = {
        1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510
    };

    private static final double ASYMPTOTIC = 12;
    private static final double NEGLIGIBLE = 0x1p-60;
    private static final int LARGEST_FACTORIAL = 170;

    private Polygamma() {}

    public static double digamma(double x) {
        if (x == 0) {
            return -1 / x;
        }
        if (x < 0) {
            double fraction = x - Math.rint(x);
            return fraction == 0 ? Double.NaN : digamma(1 - x) - Math.PI / StrictMath.tan(Math.PI * fraction);
        }
        double shifted = x;
        double steps = 0;
        for (; shifted < ASYMPTOTIC; shifted++) {
            steps += 1 / shifted;
        }
        double series = 0;
        for (int k = BERNOULLI.length; k > 0; k--) {
            series = (series + BERNOULLI[k - 1] / (2 * k)) / (shifted * shifted);
        }
        return StrictMath.log(shifted) - 0.5 / shifted - series - steps;
    }

    /** Returns the derivative of digamma of a whole order that is not negative. */
    public static double value(double order, double x) {
        if (order == 0) {
            return digamma(x);
        }
        if (!(order > 0 && Double.isFinite(order)) || Double.isNaN(x)) {
            return Double.NaN;
        }
        double sign = order % 2 == 0 ? -1 : 1;
        if (x > 0) {
            return sign * magnitude(order, x);
        }
        if (x == Math.floor(x)) {
            return sign * Double.POSITIVE_INFINITY;
        }
        // The poles on both sides of x, less those that the function does not have, right of zero.
        return sign * magnitude(order, x - Math.floor(x))
                + magnitude(order, Math.ceil(x) - x)
                - magnitude(order, 1 - x);
    }

    /** Returns n! times Hurwitz's zeta(n + 1, x), by Euler and Maclaurin's formula, relative to its first term. */
    private static double magnitude(double order, double x) {
        if (x == Double.POSITIVE_INFINITY) {
            return 0;
        }
        double power = order + 1;
        double sum = 0;
        double term = 1;
        double shifted = x;
        for (int k = 1; shifted < ASYMPTOTIC + 2 * power && term > NEGLIGIBLE; k++) {
            sum += term;
            shifted = x + k;
            term = StrictMath.exp(-power * StrictMath.log1p(k / x));
        }
        if (term > NEGLIGIBLE) {
            double tail = shifted / order + 0.5;
            double factor = power / (2 * shifted);
            for (int k = 1; k <= BERNOULLI.length; k++) {
                tail += BERNOULLI[k - 1] * factor;
                factor *= (power + 2 * k - 1) / shifted * (power + 2 * k) / shifted / ((2 * k + 1) * (2 * k + 2));
            }
            sum += term * tail;
        }
        double scale = StrictMath.pow(x, -power);
        if (order > LARGEST_FACTORIAL || scale < Double.MIN_NORMAL) {
            return StrictMath.exp(SpecialFunctions.lgamma(power) - power * StrictMath.log(x) + StrictMath.log(sum));
        }
        for (int k = 2; k <= order; k++) {
            scale *= k;
        }
        return scale * sum;
    }
}
