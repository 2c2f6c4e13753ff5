package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** The matrix types of LAPACK's test suite, built in plain Java so that they owe nothing to the code under test. */
public final class TestMatrices {
    private TestMatrices() {}

    /** The types with full rank. Those with zero rows or columns come from {@link #withZeroColumns}. */
    public enum Type {
        DIAGONAL,
        UPPER,
        LOWER,
        WELL_CONDITIONED,
        ILL_CONDITIONED,
        NEARLY_SINGULAR,
        NEAR_UNDERFLOW,
        NEAR_OVERFLOW;

        public double condition(DType dtype) {
            double worst = 0.1 / (2 * TestRatios.epsilon(dtype));
            return switch (this) {
                case ILL_CONDITIONED -> Math.sqrt(worst);
                case NEARLY_SINGULAR -> worst;
                default -> 2;
            };
        }

        public double norm(DType dtype) {
            double safeMinimum = dtype == DType.FLOAT32 ? Float.MIN_NORMAL : Double.MIN_NORMAL;
            double small = 0.25 * safeMinimum / (2 * TestRatios.epsilon(dtype));
            return switch (this) {
                case NEAR_UNDERFLOW -> small;
                case NEAR_OVERFLOW -> 1 / small;
                default -> 1;
            };
        }
    }

    /** Returns a matrix of a type, whose singular values fall geometrically. */
    public static Tensor general(Type type, DType dtype, int rows, int columns, long seed) {
        double[] values = geometric(Math.min(rows, columns), type.condition(dtype));
        Random random = new Random(seed);
        double[] a = diagonal(rows, columns, values);
        if (type == Type.UPPER || type == Type.LOWER) {
            for (int i = 0; i < a.length; i++) {
                if (type == Type.UPPER ? i / columns < i % columns : i / columns > i % columns) {
                    a[i] = random.nextGaussian() / (4.0 * Math.max(rows, columns));
                }
            }
        } else if (type != Type.DIAGONAL) {
            mix(a, rows, columns, random, false);
        }
        return scaled(a, type.norm(dtype), dtype, rows, columns);
    }

    /** Returns a symmetric positive definite matrix; the triangular types give a well-conditioned one. */
    public static Tensor positiveDefinite(Type type, DType dtype, int size, long seed) {
        double[] a = diagonal(size, size, geometric(size, type.condition(dtype)));
        if (type != Type.DIAGONAL) {
            mix(a, size, size, new Random(seed), true);
        }
        return scaled(a, type.norm(dtype), dtype, size, size);
    }

    public static Tensor withSingularValues(DType dtype, int rows, int columns, double[] values, long seed) {
        double[] a = diagonal(rows, columns, values);
        mix(a, rows, columns, new Random(seed), false);
        return of(dtype, a, rows, columns);
    }

    /** Returns normal rows that all weigh about the same, with roughly the given singular values. */
    public static Tensor correlated(DType dtype, int rows, double[] values, long seed) {
        Tensor mixing = withSingularValues(DType.FLOAT64, values.length, values.length, values, seed);
        Tensor normal = gaussian(DType.FLOAT64, rows, values.length, seed + 1);
        return Precision.to(dtype, Products.matmul(normal, mixing.div(Math.sqrt(rows))));
    }

    /** Returns an exactly symmetric matrix. */
    public static Tensor withEigenvalues(DType dtype, double[] values, long seed) {
        double[] a = diagonal(values.length, values.length, values);
        mix(a, values.length, values.length, new Random(seed), true);
        return of(dtype, a, values.length, values.length);
    }

    /** Returns values from 1 down to {@code 1 / condition}. */
    public static double[] geometric(int count, double condition) {
        return IntStream.range(0, count)
                .mapToDouble(i -> Math.pow(condition, -i / Math.max(1.0, count - 1)))
                .toArray();
    }

    public static Tensor gaussian(DType dtype, int rows, int columns, long seed) {
        Random random = new Random(seed);
        return fromFunction(dtype, rows, columns, (row, column) -> random.nextGaussian());
    }

    public static Tensor identity(DType dtype, int size) {
        return fromFunction(dtype, size, size, (row, column) -> row == column ? 1 : 0);
    }

    public static Tensor withZeroColumns(Tensor a, int first, int count) {
        return fromFunction(
                a.dtype(),
                a.shape().intSize(0),
                a.shape().intSize(1),
                (row, column) -> column >= first && column < first + count
                        ? 0
                        : a.get(row, column).asDouble());
    }

    /** An element as a function of its place. */
    public interface Element {
        double at(int row, int column);
    }

    public static Tensor fromFunction(DType dtype, int rows, int columns, Element element) {
        double[] values = new double[rows * columns];
        Arrays.setAll(values, i -> element.at(i / columns, i % columns));
        return of(dtype, values, rows, columns);
    }

    /** Returns row-major values, rounded to float32 or float64. */
    public static Tensor of(DType dtype, double[] values, long... shape) {
        Tensor exact = Tensor.of(values, shape);
        return dtype == DType.FLOAT32 ? Tensor.of(exact.toFloatArray(), shape) : exact;
    }

    private static Tensor scaled(double[] a, double norm, DType dtype, int rows, int columns) {
        return of(dtype, Arrays.stream(a).map(value -> value * norm).toArray(), rows, columns);
    }

    private static double[] diagonal(int rows, int columns, double[] values) {
        double[] a = new double[rows * columns];
        for (int i = 0; i < values.length; i++) {
            a[i * columns + i] = values[i];
        }
        return a;
    }

    /** Applies random reflections on both sides, from the last diagonal element up, as LAPACK's {@code lagge} does. */
    private static void mix(double[] a, int rows, int columns, Random random, boolean symmetric) {
        for (int first = Math.min(rows, columns) - 1; first >= 0; first--) {
            double[] left = direction(rows - first, random);
            double[] right = symmetric ? left : direction(columns - first, random);
            int corner = first * columns + first;
            reflect(a, corner, left, columns, right.length, 1);
            reflect(a, corner, right, 1, left.length, columns);
        }
        for (int i = 0; symmetric && i < a.length; i++) {
            if (i / columns < i % columns) {
                a[i] = a[i % columns * columns + i / columns];
            }
        }
    }

    private static void reflect(double[] a, int corner, double[] direction, int step, int lines, int lineStep) {
        for (int line = 0; line < lines; line++) {
            int start = corner + line * lineStep;
            double dot = 0;
            for (int i = 0; i < direction.length; i++) {
                dot += direction[i] * a[start + i * step];
            }
            for (int i = 0; i < direction.length; i++) {
                a[start + i * step] -= 2 * dot * direction[i];
            }
        }
    }

    private static double[] direction(int length, Random random) {
        double[] values = new double[length];
        Arrays.setAll(values, i -> random.nextGaussian());
        double norm =
                Math.sqrt(Arrays.stream(values).map(value -> value * value).sum());
        return Arrays.stream(values).map(value -> value / norm).toArray();
    }
}
