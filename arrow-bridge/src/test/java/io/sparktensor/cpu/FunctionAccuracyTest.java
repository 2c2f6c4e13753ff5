package io.sparktensor.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.math.Arithmetic;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Primitive;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FunctionAccuracyTest {
    private static final LocalEngine ENGINE = LocalEngine.cpu();

    /** The reference is fdlibm or Commons Numbers, whose own error in doubles is part of the bound. */
    @ParameterizedTest
    @CsvSource({
        "EXP, 2",
        "LOG, 2",
        "EXPM1, 4",
        "LOG1P, 3",
        "TANH, 4",
        "SIN, 4",
        "COS, 4",
        "ERF, 4",
        "ERFINV, 6",
        "LGAMMA, 12"
    })
    void formulasStayWithinAFewUnitsInTheLastPlace(Primitive function, int bound) {
        compareWithReference(function, DType.FLOAT32, bound);
        compareWithReference(function, DType.FLOAT64, bound);
    }

    @ParameterizedTest
    @EnumSource(names = {"POWER", "HYPOT", "ATAN2", "ATAN", "ASIN", "ACOS", "TAN", "SINH", "COSH", "DIGAMMA"})
    void floatsThatGoThroughDoublesMissAtMostTheLastPlace(Primitive function) {
        compareWithReference(function, DType.FLOAT32, 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"FMOD", "FLOOR", "CEIL", "ROUND", "TRUNCATE"})
    void remaindersAndRoundingAreExact(Primitive function) {
        compareWithReference(function, DType.FLOAT32, 0);
        compareWithReference(function, DType.FLOAT64, 0);
    }

    @Test
    void wholePowersThatAFloatHoldsAreExact() {
        for (int base = -19; base <= 19; base++) {
            for (int exponent = 0; Math.abs(Math.pow(base, exponent)) <= 1 << 24 && exponent <= 24; exponent++) {
                Node power = Node.of(Tensor.of(new float[] {base}))
                        .apply(Primitive.POWER, Node.of(Tensor.of(new float[] {exponent})));
                assertThat(ENGINE.fetch(power).toLongArray()).containsExactly(Arithmetic.integerPower(base, exponent));
            }
        }
    }

    private static void compareWithReference(Primitive function, DType dtype, int bound) {
        DoubleBinaryOperator reference = ScalarKernels.doubleFunction(function);
        Node first = ENGINE.materialize(Node.of(Tensor.of(arguments(true))).to(dtype));
        Node second = ENGINE.materialize(Node.of(Tensor.of(arguments(false))).to(dtype));
        double[] x = ENGINE.fetch(first).toDoubleArray();
        double[] y = ENGINE.fetch(second).toDoubleArray();
        double[] actual = ENGINE.fetch(function.arity() == 1 ? first.apply(function) : first.apply(function, second))
                .toDoubleArray();
        for (int i = 0; i < x.length; i++) {
            double expected =
                    Scalar.of(reference.applyAsDouble(x[i], y[i])).as(dtype).asDouble();
            double unit = dtype == DType.FLOAT32 ? Math.ulp((float) expected) : Math.ulp(expected);
            boolean exact = bound == 0 || x[i] == 0 || !Double.isFinite(expected);
            if (exact ? Double.compare(actual[i], expected) != 0 : !(Math.abs(actual[i] - expected) <= bound * unit)) {
                throw new AssertionError(
                        "%s of %s %s, %s is %s, not %s".formatted(function, dtype, x[i], y[i], actual[i], expected));
            }
        }
    }

    /** Returns one of two series, which start with every pair of edge values and then pair every kind with every kind. */
    private static double[] arguments(boolean first) {
        SplittableRandom random = new SplittableRandom(first ? 1 : 2);
        int edges = RandomValues.EDGES.length;
        double[] values = new double[120_000];
        Arrays.setAll(values, i -> RandomValues.EDGES[(first ? i : i / edges) % edges]);
        for (int i = edges * edges; i < values.length; i++) {
            values[i] = switch ((first ? i : i / 6) % 6) {
                case 0 -> random.nextDouble(-1, 1);
                case 1 -> random.nextDouble(-8, 8);
                case 2 -> random.nextDouble(-760, 760);
                case 3 -> random.nextInt(-4000, 4000) * (Math.PI / 2);
                case 4 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-150, 130));
                default -> Double.longBitsToDouble(random.nextLong());
            };
        }
        return values;
    }

    /** The expected values are mpmath's, at 50 digits. */
    @ParameterizedTest
    @CsvSource({
        "LGAMMA, 1e-300, 0, 690.7755278982137",
        "LGAMMA, 0.3, 0, 1.0957979948180756",
        "LGAMMA, 1.0001, 0, -5.771334222047127e-05",
        "LGAMMA, 1.4616321449683622, 0, -0.12148629053584961",
        "LGAMMA, 2.9, 0, 0.6028696102493114",
        "LGAMMA, 3.1, 0, 0.7873750832738625",
        "LGAMMA, 100000.0, 0, 1051287.7089736569",
        "LGAMMA, -0.5, 0, 1.2655121234846454",
        "LGAMMA, -20.0001, 0, -33.125578124968705",
        "DIGAMMA, 1e-08, 0, -100000000.57721564",
        "DIGAMMA, 0.5, 0, -1.9635100260214235",
        "DIGAMMA, 11.9, 0, 2.4339335368825377",
        "DIGAMMA, 1000000000.0, 0, 20.723265836446412",
        "DIGAMMA, -2.9999, 0, -9998.743581706345",
        "DIGAMMA, -1000.25, 0, 10.050097693066705",
        "I0, 0.5, 0, 1.0634833707413236",
        "I0, 8, 0, 427.5641157218048",
        "I0, 21.9, 0, 278147724.1383056",
        "I0, 22.1, 0, 338171337.21933746",
        "I0, -300, 0, 4.475847367935052e+128",
        "I0, 713, 0, 6.705128263670996e+307",
        "ERFINV, 1e-20, 0, 8.86226925452758e-21",
        "ERFINV, 0.5, 0, 0.4769362762044699",
        "ERFINV, -0.999, 0, -2.3267537655135246",
        "ERFINV, 0.9999999999999991, 0, 5.686128441310391",
        "POLYGAMMA, 1, 0.01, 10001.621213528313",
        "POLYGAMMA, 1, 1000000.0, 1.0000005000001667e-06",
        "POLYGAMMA, 2, -3.2, 246.9761555554605",
        "POLYGAMMA, 7, 40, 4.7918581244276835e-09",
        "POLYGAMMA, 25, 0.1, 1.5511210043330963e+51",
        "POLYGAMMA, 25, 90, 9.900632881986941e-26",
        "POLYGAMMA, 200, 80, -2.589571292426464e-08",
        "IGAMMA, 0.5, 2, 0.9544997361036416",
        "IGAMMA, 10000.0, 10100.0, 0.8413487504471796",
        "IGAMMAC, 0x1p-1025, 0.5, 1.5569219905238e-309",
        "IGAMMAC, 3, 500, 8.941414636224381e-213",
        "IGAMMAC, 1e-08, 1, 2.1938393664027067e-09",
    })
    void specialFunctionsHaveThirteenDigits(Primitive function, double first, double second, double expected) {
        assertThat(apply(function, first, second)).isCloseTo(expected, withinPercentage(2e-11));
    }

    @ParameterizedTest
    @CsvSource({
        "LGAMMA, -3, 0, Infinity",
        "LGAMMA, -Infinity, 0, Infinity",
        "LGAMMA, 1, 0, 0",
        "LGAMMA, 2, 0, 0",
        "DIGAMMA, 0, 0, -Infinity",
        "DIGAMMA, -0.0, 0, Infinity",
        "DIGAMMA, -2, 0, NaN",
        "DIGAMMA, Infinity, 0, Infinity",
        "POLYGAMMA, 1, -2, Infinity",
        "POLYGAMMA, 2, 0, -Infinity",
        "POLYGAMMA, 1, Infinity, 0",
        "ERFINV, -1, 0, -Infinity",
        "ERFINV, 1.001, 0, NaN",
        "I0, 715, 0, Infinity",
        "IGAMMA, 0, 0, NaN",
        "IGAMMA, 0, 2, 1",
        "IGAMMA, Infinity, 2, 0",
        "IGAMMAC, 1, Infinity, 0",
        "IGAMMAC, -1, 2, NaN",
        "POWER, 1, NaN, 1",
        "POWER, -1, Infinity, 1",
        "FLOOR_DIVIDE, 1, 0.1, 9",
        "FLOOR_DIVIDE, -0.0, 3, -0.0",
        "REMAINDER, -1, 3, 2",
        "FMOD, -1, 3, -1",
        "MAXIMUM, NaN, 1, NaN",
        "ROUND, 2.5, 0, 2",
        "TRUNCATE, -0.5, 0, -0.0"
    })
    void edgesHavePyTorchsValues(Primitive function, double first, double second, Double expected) {
        assertThat(Double.valueOf(apply(function, first, second))).isEqualTo(expected);
    }

    @Test
    void theIncompleteGammaFunctionIsContinuousWhereItsMethodChanges() {
        double below = Math.nextDown(1e10);
        assertThat(apply(Primitive.IGAMMA, 1e10, 1e10 + 1e5))
                .isCloseTo(apply(Primitive.IGAMMA, below, below + 1e5), within(1e-10));
    }

    @Test
    void extremeArgumentsEndWithAValue() {
        double[] sizes = {1e-310, 1e-40, 1e-3, 1, 171, 1e6, 9e9, 0x1p63, 3e38, Double.MAX_VALUE};
        for (double first : sizes) {
            for (double second : sizes) {
                assertThat(apply(Primitive.IGAMMA, first, second) + apply(Primitive.IGAMMAC, first, second))
                        .as("%s, %s", first, second)
                        .isCloseTo(1, within(1e-12));
                if (first < 1e19) {
                    assertThat(apply(Primitive.POLYGAMMA, Math.ceil(first), second))
                            .as("%s, %s", first, second)
                            .isNotNaN();
                }
            }
        }
    }

    private static double apply(Primitive function, double first, double second) {
        Node x = Node.constant(DType.FLOAT64, first);
        return ENGINE.fetch(function.arity() == 1 ? x.apply(function) : x.apply(function, second))
                .get()
                .asDouble();
    }
}
