package io.sparktensor.cpu.math;

import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.InverseErf;
import org.apache.commons.numbers.gamma.LogGamma;
import org.apache.commons.numbers.gamma.RegularizedGamma;

/** Gamma, error and Bessel functions, with PyTorch's values at poles and outside their domains. */
public final class SpecialFunctions {
    private static final double NEGLIGIBLE = 0x1p-56;

    /** From here on, the asymptotic series of I0 gets below the rounding error before it diverges. */
    private static final double I0_ASYMPTOTIC = 22;

    /** From here on, Wilson and Hilferty's normal approximation of the incomplete gamma function is good to 1e-12. */
    private static final double IGAMMA_NORMAL = 1e10;

    /** Below this the upper function is proportional to a; Commons Numbers gives 0 once gamma(a) overflows. */
    private static final double IGAMMAC_LINEAR = 0x1p-100;

    private SpecialFunctions() {}

    /** Returns the logarithm of the absolute value of the gamma function. */
    public static double lgamma(double x) {
        if (Double.isInfinite(x) || (x <= 0 && x == Math.rint(x))) {
            return Double.POSITIVE_INFINITY;
        }
        if (Math.abs(x) < NEGLIGIBLE) {
            return -StrictMath.log(Math.abs(x));
        }
        if (x < 0) {
            double sine = StrictMath.sin(Math.PI * (x - Math.rint(x)));
            return StrictMath.log(Math.PI / Math.abs(x * sine)) - LogGamma.value(-x);
        }
        return x == 1 || x == 2 ? 0 : LogGamma.value(x);
    }

    public static double erfinv(double x) {
        return x == 0 ? x : InverseErf.value(x);
    }

    /** Returns the modified Bessel function of the first kind and order 0. */
    public static double i0(double x) {
        double size = Math.abs(x);
        if (!Double.isFinite(size)) {
            return size;
        }
        boolean small = size < I0_ASYMPTOTIC;
        double sum = 1;
        double term = 1;
        for (double k = 1; term > NEGLIGIBLE * sum; k++) {
            term *= small ? size * size / (4 * k * k) : (2 * k - 1) * (2 * k - 1) / (8 * k * size);
            sum += term;
        }
        if (small) {
            return sum;
        }
        // In two halves, because exp overflows a little before the result does.
        double half = StrictMath.exp(size / 2);
        return half * (sum / Math.sqrt(2 * Math.PI) / Math.sqrt(size)) * half;
    }

    /** Returns the regularized lower incomplete gamma function. */
    public static double igamma(double a, double x) {
        if (!isInterior(a, x)) {
            return igammaAtEdge(a, x);
        }
        return a < IGAMMA_NORMAL ? RegularizedGamma.P.value(a, x) : normalTail(-deviation(a, x));
    }

    /** Returns the regularized upper incomplete gamma function. */
    public static double igammac(double a, double x) {
        if (!isInterior(a, x)) {
            return 1 - igammaAtEdge(a, x);
        }
        if (a < IGAMMAC_LINEAR) {
            return a / IGAMMAC_LINEAR * RegularizedGamma.Q.value(IGAMMAC_LINEAR, x);
        }
        return a < IGAMMA_NORMAL ? RegularizedGamma.Q.value(a, x) : normalTail(deviation(a, x));
    }

    private static double deviation(double a, double x) {
        return 3 * Math.sqrt(a) * (StrictMath.expm1(StrictMath.log1p((x - a) / a) / 3) + 1 / (9 * a));
    }

    private static double normalTail(double deviation) {
        return Erfc.value(deviation / Math.sqrt(2)) / 2;
    }

    private static boolean isInterior(double a, double x) {
        return a > 0 && x > 0 && Double.isFinite(a) && Double.isFinite(x);
    }

    private static double igammaAtEdge(double a, double x) {
        if (!(a >= 0 && x >= 0) || a == x) {
            return Double.NaN;
        }
        return x > a ? 1 : 0;
    }
}
