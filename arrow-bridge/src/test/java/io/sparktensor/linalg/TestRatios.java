package io.sparktensor.linalg;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.util.Arrays;
import java.util.stream.Stream;

/** The ratios of LAPACK's test suite, in 1-norms and plain float64 Java. A NaN is never under a threshold. */
public final class TestRatios {
    /** A factorization or solve passes under this ratio. */
    public static final double THRESHOLD = 30;

    private TestRatios() {}

    /** Returns LAPACK's epsilon: half the distance from 1 to the next number. */
    public static double epsilon(DType dtype) {
        return (dtype == DType.FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0)) / 2;
    }

    /** {@code |A - F1 F2 ...| / (max(m, n) |A| eps)}: the test of Cholesky, LU, QR and the SVD. */
    public static double factorization(Tensor a, Tensor... factors) {
        Tensor product = Stream.of(factors).reduce(TestRatios::multiply).orElseThrow();
        long size = Math.max(a.shape().size(0), a.shape().size(1));
        return ratio(distance(a, product), a.dtype(), norm(a), (double) size);
    }

    /** {@code |I - Q'Q| / (m eps)}. */
    public static double orthogonality(Tensor q) {
        Tensor identity = TestMatrices.identity(DType.FLOAT64, q.shape().intSize(1));
        return ratio(distance(identity, multiply(transpose(q), q)), q.dtype(), (double)
                q.shape().size(0));
    }

    /** The largest {@code |b - A x| / (|A| |x| eps)} over the columns. */
    public static double solve(Tensor a, Tensor x, Tensor b) {
        Tensor product = multiply(a, x);
        double norm = norm(a);
        double worst = 0;
        for (int j = 0; j < x.shape().size(1); j++) {
            double residual = distance(column(b, j), column(product, j));
            worst = Math.max(worst, ratio(residual, a.dtype(), norm, norm(column(x, j))));
        }
        return worst;
    }

    /** {@code |I - A X| / (n |A| |X| eps)}. */
    public static double inverse(Tensor a, Tensor x) {
        int size = a.shape().intSize(0);
        double residual = distance(TestMatrices.identity(DType.FLOAT64, size), multiply(a, x));
        return ratio(residual, a.dtype(), norm(a) * norm(x), size);
    }

    /** {@code |X - exact| / (|exact| condition eps)}. */
    public static double forwardError(Tensor x, Tensor exact, double condition) {
        return ratio(distance(x, exact), x.dtype(), norm(exact), condition);
    }

    /** {@code |(B - A X)' A| / (|A| |B| max(m, n, k) eps)}: the residual of least squares is orthogonal to A. */
    public static double leastSquares(Tensor a, Tensor x, Tensor b) {
        Tensor residual = subtract(b, multiply(a, x));
        double scale = norm(b) == 0 ? 1 : norm(b);
        double[] scaled = Arrays.stream(residual.toDoubleArray())
                .map(value -> value / scale)
                .toArray();
        double error = norm(multiply(transpose(Tensor.of(scaled, b.shape().toArray())), a));
        long size = Math.max(
                Math.max(a.shape().size(0), a.shape().size(1)), b.shape().size(1));
        return ratio(error, a.dtype(), norm(a), (double) size);
    }

    /** Returns the product of two matrices in float64. */
    public static Tensor multiply(Tensor a, Tensor b) {
        int rows = a.shape().intSize(0);
        int depth = a.shape().intSize(1);
        int columns = b.shape().intSize(1);
        assertThat(b.shape().size(0)).as("inner size").isEqualTo(depth);
        double[] left = a.toDoubleArray();
        double[] right = b.toDoubleArray();
        double[] product = new double[rows * columns];
        for (int i = 0; i < rows; i++) {
            for (int k = 0; k < depth; k++) {
                for (int j = 0; j < columns; j++) {
                    product[i * columns + j] += left[i * depth + k] * right[k * columns + j];
                }
            }
        }
        return Tensor.of(product, rows, columns);
    }

    public static Tensor transpose(Tensor a) {
        return Views.permute(a, 1, 0);
    }

    /** Returns the largest absolute column sum. */
    public static double norm(Tensor a) {
        double[] sums = new double[a.shape().intSize(1)];
        double[] values = a.toDoubleArray();
        for (int i = 0; i < values.length; i++) {
            sums[i % sums.length] += Math.abs(values[i]);
        }
        return Arrays.stream(sums).max().orElse(0);
    }

    /** Returns the norm of the difference. */
    public static double distance(Tensor a, Tensor b) {
        return norm(subtract(a, b));
    }

    private static Tensor subtract(Tensor a, Tensor b) {
        assertThat(b.shape()).isEqualTo(a.shape());
        double[] values = a.toDoubleArray();
        double[] others = b.toDoubleArray();
        Arrays.setAll(values, i -> values[i] - others[i]);
        return Tensor.of(values, a.shape().toArray());
    }

    private static Tensor column(Tensor a, int column) {
        return Views.slice(a, 1, column, 1, 1);
    }

    /** Divides one by one, since the product of the scales may overflow. */
    private static double ratio(double error, DType dtype, double... scales) {
        double ratio = error;
        for (double scale : scales) {
            ratio /= scale;
        }
        return error == 0 ? 0 : ratio / epsilon(dtype);
    }
}
