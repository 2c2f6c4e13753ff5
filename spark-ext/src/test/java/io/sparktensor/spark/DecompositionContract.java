package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static io.sparktensor.linalg.TestRatios.distance;
import static io.sparktensor.linalg.TestRatios.epsilon;
import static io.sparktensor.linalg.TestRatios.factorization;
import static io.sparktensor.linalg.TestRatios.forwardError;
import static io.sparktensor.linalg.TestRatios.multiply;
import static io.sparktensor.linalg.TestRatios.orthogonality;
import static io.sparktensor.linalg.TestRatios.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every form of the decomposition operators promises: LAPACK's ratios on LAPACK's matrix types. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DecompositionContract {
    /** A test matrix, and the blocks that a distributed form cuts it into. */
    record Case(TestMatrices.Type type, DType dtype, int rows, int columns, int blockRows, int blockColumns) {
        Tensor matrix() {
            return TestMatrices.general(type, dtype, rows, columns, 1);
        }

        /** Half of the types take each side of an operator's flag. */
        boolean takesDefault() {
            return List.of(TestMatrices.Type.values()).indexOf(type) % 2 == 0;
        }

        int shorter() {
            return Math.min(rows, columns);
        }
    }

    abstract Stream<Case> cases();

    /** Calls an operator, with its tensors in this form, and returns its outputs as local tensors. */
    abstract List<Tensor> call(Case on, String operator, Object... arguments);

    Stream<Case> squares() {
        return cases().filter(on -> on.rows() == on.columns());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void qr(Case on) {
        Tensor a = on.matrix();
        boolean some = on.takesDefault();
        List<Tensor> factors = call(on, "qr", a, some);
        Tensor r = factors.get(1);
        assertThat(factors.get(0).shape()).isEqualTo(Shape.of(on.rows(), some ? on.shorter() : on.rows()));
        assertThat(factorization(a, factors.get(0), r)).isLessThan(THRESHOLD);
        assertThat(orthogonality(factors.get(0))).isLessThan(THRESHOLD);
        assertThat(r).isEqualTo(r.triu(0));
        assertThat(r.diagonal(0, 0, 1).toDoubleArray())
                .satisfies(diagonal -> assertThat(Arrays.stream(diagonal)).allMatch(value -> value >= 0));
        assertThat(a).isEqualTo(on.matrix());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void householder(Case on) {
        Tensor a = on.matrix();
        List<Tensor> factors = call(on, "geqrf", a);
        Tensor packed = factors.get(0);
        Tensor tau = factors.get(1);
        Tensor q = call(on, "orgqr", packed.narrow(1, 0, on.shorter()), tau).get(0);
        assertThat(orthogonality(q)).isLessThan(THRESHOLD);
        assertThat(factorization(a, q, packed.narrow(0, 0, on.shorter()).triu(0)))
                .isLessThan(THRESHOLD);
        assertThat(factorization(
                        packed.triu(0),
                        call(on, "ormqr", packed, tau, a, true, true).get(0)))
                .isLessThan(THRESHOLD);
        if (on.type().condition(on.dtype()) == 2) {
            assertThat(tau.toDoubleArray())
                    .containsExactly(a.geqrf().tau().toDoubleArray(), within(1000 * epsilon(on.dtype())));
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void svd(Case on) {
        Tensor a = on.matrix();
        List<Tensor> factors = call(on, "svd", a, !on.takesDefault());
        double[] s = factors.get(1).toDoubleArray();
        Tensor u = factors.get(0).narrow(1, 0, s.length);
        Tensor v = factors.get(2).narrow(1, 0, s.length);
        assertThat(factorization(a, u, diagonal(s), transpose(v))).isLessThan(THRESHOLD);
        assertThat(orthogonality(factors.get(0))).isLessThan(THRESHOLD);
        assertThat(orthogonality(factors.get(2))).isLessThan(THRESHOLD);
        assertThat(Arrays.stream(s).boxed().toList())
                .isSortedAccordingTo(Comparator.reverseOrder())
                .allMatch(value -> value >= 0);
        assertLargestComponentsArePositive(on.rows() >= on.columns() ? v : u);
    }

    @ParameterizedTest
    @MethodSource("squares")
    void symeig(Case on) {
        int order = on.rows();
        double[] values = TestMatrices.geometric(order, on.type().condition(on.dtype()));
        Arrays.setAll(
                values,
                i -> on.type().norm(on.dtype())
                        * switch (on.type()) {
                            case DIAGONAL -> i % 3 - 1; // repeated
                            case UPPER -> 1 + i * 100 * epsilon(on.dtype()); // one tight cluster
                            case LOWER ->
                                (i % 2 == 0 ? 1 : -1) + i * Math.sqrt(epsilon(on.dtype())); // two, of equal magnitude
                            default -> i % 2 == 0 ? values[i] : -values[i];
                        });
        Tensor a = TestMatrices.withEigenvalues(on.dtype(), values, 1);
        boolean upper = on.takesDefault();
        Tensor triangle = fromFunction(
                on.dtype(),
                order,
                order,
                (row, column) -> row == column || (row < column) == upper
                        ? a.get(row, column).asDouble()
                        : Double.NaN);
        List<Tensor> pairs = call(on, "symeig", triangle, true, upper);
        double[] w = pairs.get(0).toDoubleArray();
        assertThat(factorization(a, pairs.get(1), diagonal(w), transpose(pairs.get(1))))
                .isLessThan(THRESHOLD);
        assertThat(orthogonality(pairs.get(1))).isLessThan(THRESHOLD);
        assertThat(w).isSorted();
        assertLargestComponentsArePositive(pairs.get(1));
    }

    /** The solution of least norm is the one in the row space, so a B made from one has a known answer. */
    @ParameterizedTest
    @MethodSource("cases")
    void leastSquares(Case on) {
        int rank = on.takesDefault() ? on.shorter() : (on.shorter() + 1) / 2;
        double[] values = Arrays.stream(TestMatrices.geometric(rank, 2))
                .map(value -> value * on.type().norm(on.dtype()))
                .toArray();
        Tensor exact = TestMatrices.withSingularValues(DType.FLOAT64, on.rows(), on.columns(), values, 1);
        Tensor a = exact.to(on.dtype());
        Tensor x = multiply(transpose(exact.div(on.type().norm(on.dtype()))), gaussian(DType.FLOAT64, on.rows(), 2, 2));
        Tensor noise = gaussian(DType.FLOAT64, on.rows(), 1, 3).mul(on.type().norm(on.dtype()));
        Tensor b = Matrices.transposed(Matrices.stacked(List.of(transpose(multiply(exact, x)), transpose(noise))))
                .to(on.dtype());

        List<Tensor> fit = call(on, "linalg_lstsq", a, b);
        assertThat(fit.get(2).get().asLong()).isEqualTo(rank);
        assertThat(forwardError(fit.get(0).narrow(1, 0, 2), x, 2 * Math.max(on.rows(), on.columns())))
                .isLessThan(THRESHOLD);
        assertThat(TestRatios.leastSquares(a, fit.get(0), b)).isLessThan(THRESHOLD);
    }

    @ParameterizedTest
    @MethodSource("cases")
    void fullRankSolversAgree(Case on) {
        Tensor a = TestMatrices.general(TestMatrices.Type.WELL_CONDITIONED, on.dtype(), on.rows(), on.columns(), 4);
        Tensor b = gaussian(on.dtype(), on.rows(), 2, 5);
        Tensor x = call(on, "lstsq", b, a).get(0).narrow(0, 0, on.columns());
        assertThat(TestRatios.leastSquares(a, x, b)).isLessThan(THRESHOLD);
        double allowed = THRESHOLD * Math.max(on.rows(), on.columns()) * epsilon(on.dtype()) * TestRatios.norm(b);
        assertThat(distance(x, multiply(call(on, "pinv", a).get(0), b))).isLessThan(allowed);
    }

    private static Tensor diagonal(double[] values) {
        return fromFunction(
                DType.FLOAT64, values.length, values.length, (row, column) -> row == column ? values[row] : 0);
    }

    private static void assertLargestComponentsArePositive(Tensor vectors) {
        double[] largest = vectors.amax(0).toDoubleArray();
        double[] least = vectors.amin(0).toDoubleArray();
        for (int column = 0; column < largest.length; column++) {
            assertThat(largest[column]).isGreaterThan(-0.999 * least[column]);
        }
    }
}
