package io.sparktensor.cpu;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Gamma;

/**
 * Coefficients, from the highest power down, of an approximation that is good to the rounding error of each lane. The
 * tables are Chebyshev interpolants, as {@code mpmath.chebyfit} gives them for the stated function and interval.
 */
final class Polynomial {
    /** exp(r), for |r| up to 0.347. */
    static final Polynomial EXP = new Polynomial(
            new double[] {
                2.4876348e-05, 0.00019916051, 0.0013888822, 0.008333266, 0.041666668, 0.16666667, 0.5, 1.0, 1.0
            },
            new double[] {
                2.0921690440221708e-09,
                2.5115024238318458e-08,
                2.7557251572032057e-07,
                2.7557224493260325e-06,
                2.4801587350470284e-05,
                0.00019841269909720528,
                0.001388888888887172,
                0.008333333333309292,
                0.04166666666666669,
                0.16666666666666702,
                0.5,
                1.0,
                1.0
            });

    /** (2 atanh(s) - 2 s) / s^3, in s^2, for s^2 up to 0.0295. */
    static final Polynomial LOG =
            new Polynomial(new double[] {0.19365278, 0.22191265, 0.28571758, 0.39999998, 0.6666667}, new double[] {
                0.1188509934324957,
                0.11687780989571862,
                0.13335653976459466,
                0.1538457477813401,
                0.18181818598169913,
                0.22222222219827728,
                0.28571428571435464,
                0.3999999999999999,
                0.6666666666666666
            });

    /** lgamma(u + 2) / (u (u + 1)), for u in [-1, 1]. */
    static final Polynomial LGAMMA = new Polynomial(
            new double[] {
                1.8091514e-05,
                -3.8580474e-05,
                2.3881606e-05,
                -5.2839736e-05,
                0.00019173969,
                -0.00042515414,
                0.0009125945,
                -0.0021022423,
                0.004998996,
                -0.012384944,
                0.03296499,
                -0.10031728,
                0.42278433
            },
            new double[] {
                3.9592899392841773e-10,
                -8.152852870624974e-10,
                -1.1901740908188623e-09,
                2.444386936885692e-09,
                4.305220610785349e-09,
                -8.87711600370437e-09,
                3.821541398410965e-10,
                -9.172949166290702e-10,
                2.4876913129422816e-08,
                -5.1889381335192836e-08,
                8.858800462314761e-08,
                -1.8624721164419038e-07,
                4.0491176292722286e-07,
                -8.554195306752008e-07,
                1.8077244952477939e-06,
                -3.8465374565754054e-06,
                8.22227252824938e-06,
                -1.7661849545809686e-05,
                3.8168877217049974e-05,
                -8.309510094797398e-05,
                0.00018255264018626728,
                -0.0004057073998333553,
                0.0009153769221939477,
                -0.0021081308338353785,
                0.004998641164698706,
                -0.012384192193374183,
                0.032965000621155816,
                -0.1003173016743539,
                0.42278433509846713
            });

    /** x times what Stirling's formula lacks of lgamma(x), in 1 / x^2, for x from 3 on. */
    static final Polynomial STIRLING = new Polynomial(
            new double[] {0.0005045319, -0.0005671814, 0.0007926113, -0.0027777639, 0.083333336}, new double[] {
                6.653396422514748,
                -5.724231505133728,
                2.348297111372058,
                -0.6346190865706115,
                0.13605466944124706,
                -0.027601910018978465,
                0.006346110578292672,
                -0.0019160464198791072,
                0.0008417282394032359,
                -0.0005952378854503139,
                0.000793650792622404,
                -0.0027777777777757695,
                0.08333333333333333
            });

    /** erfinv(x) / x, in w - 3.125, for w = -log(1 - x^2) up to 6.25. */
    static final Polynomial ERFINV = new Polynomial(
            new double[] {
                -1.2570814e-11,
                5.6882164e-12,
                1.0363882e-09,
                -4.7527458e-09,
                -2.895896e-08,
                4.2698514e-07,
                -1.3658217e-06,
                -1.3892141e-05,
                0.00018673466,
                -0.00074069103,
                -0.006033671,
                0.24015819,
                1.6536546
            },
            new double[] {
                -3.5932028927020693e-22,
                3.194015548136271e-21,
                1.999259988861535e-20,
                -3.4734793888538036e-19,
                6.075050702072414e-19,
                1.5510787009902526e-17,
                -1.2215637192404172e-16,
                -3.94018812230432e-17,
                6.521333511502239e-15,
                -4.0020031087558496e-14,
                -8.07192593899004e-14,
                2.6305268312595183e-12,
                -1.2978805369932565e-11,
                -5.414303283919504e-11,
                1.051223377050429e-09,
                -4.1126604371632185e-09,
                -2.907039127564132e-08,
                4.23478816822246e-07,
                -1.3654691758785656e-06,
                -1.3882523393957483e-05,
                0.00018673420801981186,
                -0.0007407025341546431,
                -0.006033670871426851,
                0.24015818242558834,
                1.6536545626831027
            });

    /** tanh(x) / x, in x^2, for x^2 up to 0.3. */
    static final Polynomial TANH =
            new Polynomial(new double[] {0.016348327, -0.052606333, 0.13319145, -0.33332807, 1.0}, new double[] {
                7.470638236024649e-06,
                -3.3000805563665174e-05,
                9.399090364361141e-05,
                -0.00023822291348945512,
                0.0005898349478139451,
                -0.0014558060729204143,
                0.0035921251707998207,
                -0.008863235334852787,
                0.021869488527612408,
                -0.053968253968030865,
                0.1333333333333303,
                -0.3333333333333333,
                1.0
            });

    /** erf(x) / x, in x^2, for x up to 1. */
    static final Polynomial ERF = new Polynomial(
            new double[] {
                1.0589381e-06,
                -1.390934e-05,
                0.00011956562,
                -0.0008542638,
                0.0052237837,
                -0.026866132,
                0.11283791,
                -0.37612638,
                1.1283792
            },
            new double[] {
                5.957176147748911e-11,
                -1.1372848856791674e-09,
                1.4659775274047436e-08,
                -1.6350312701054695e-07,
                1.6461000484121368e-06,
                -1.4925595266831182e-05,
                0.0001205533111164271,
                -0.000854832698083379,
                0.0052239776248180145,
                -0.026866170645076792,
                0.11283791670954879,
                -0.3761263890318375,
                1.1283791670955126
            });

    /** erfc(x) exp(x^2), in 1 / (1 + x) - 0.3125, for x in [1, 7]. */
    static final Polynomial ERFC = new Polynomial(
            new double[] {
                0.93695354,
                -0.89153636,
                -0.01980419,
                0.5953531,
                -0.33121422,
                -0.36979043,
                0.5264398,
                0.93972605,
                0.23559296
            },
            new double[] {
                -42.56046380716201,
                -0.07164694556083909,
                21.00603245871811,
                -10.553571098362635,
                -0.4278148315694853,
                4.1380193408772925,
                -2.836395179062253,
                0.24121196922671323,
                1.159527969804055,
                -0.9259212064637311,
                -0.02564486416322205,
                0.5963792132808281,
                -0.3311573201716055,
                -0.36980094645281203,
                0.526439658890717,
                0.9397260995543574,
                0.23559296367861404
            });

    /** expm1(x) / x, for |x| up to 0.5. */
    static final Polynomial EXPM1 = new Polynomial(inverseFactorials(9, 1), inverseFactorials(17, 1));

    /** sin(x) / x, in -x^2, for |x| up to pi / 2. */
    static final Polynomial SINE = new Polynomial(inverseFactorials(9, 2), inverseFactorials(13, 2));

    /** atan(t) / t, in t^2, for |t| up to tan(pi / 8). It has eleven digits, as has the next: enough for a float. */
    static final Polynomial ARCTANGENT = new Polynomial(IntStream.iterate(12, k -> k >= 0, k -> k - 1)
            .mapToDouble(k -> (k % 2 == 0 ? 1.0 : -1.0) / (2 * k + 1))
            .toArray());

    /** (log(x) - 1 / 2x - digamma(x)) x^2, in 1 / x^2, for x from 6 on. */
    static final Polynomial DIGAMMA =
            new Polynomial(new double[] {1 / 132.0, -1 / 240.0, 1 / 252.0, -1 / 120.0, 1 / 12.0});

    private final double[] forFloats;
    private final double[] forDoubles;

    private Polynomial(double[] forFloats, double[] forDoubles) {
        this.forFloats = forFloats;
        this.forDoubles = forDoubles;
    }

    private Polynomial(double[] coefficients) {
        this(coefficients, coefficients);
    }

    /** Returns one coefficient more than a multiple of four, which is what a pass of Horner's rule takes. */
    double[] coefficients(Lane lane) {
        return lane == Lane.FLOAT ? forFloats : forDoubles;
    }

    /** Returns 1 / n! for n = 1, 1 + step, 1 + 2 step, ..., the last first. */
    private static double[] inverseFactorials(int count, int step) {
        double[] coefficients = new double[count];
        Arrays.setAll(coefficients, i -> 1 / Gamma.value(2 + (count - 1 - i) * step));
        return coefficients;
    }
}
