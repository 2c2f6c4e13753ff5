package io.sparktensor.linalg;

import static io.sparktensor.linalg.TestMatrices.fromFunction;
import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static io.sparktensor.linalg.TestRatios.distance;
import static io.sparktensor.linalg.TestRatios.factorization;
import static io.sparktensor.linalg.TestRatios.inverse;
import static io.sparktensor.linalg.TestRatios.multiply;
import static io.sparktensor.linalg.TestRatios.solve;
import static io.sparktensor.linalg.TestRatios.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.blas.Libraries;
import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.SolverMethods;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Cholesky, LU and their solvers promise in every form: LAPACK's ratios on its matrix types, and its errors. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class SolverContract {
    private static final DType DOUBLE = DType.FLOAT64;

    /** A matrix to try, and the side of its blocks for a form that has them. */
    public record Problem(TestMatrices.Type type, DType dtype, int size, int block) {
        Tensor general(int rows, int columns) {
            return TestMatrices.general(type, dtype, rows, columns, size);
        }

        /** LAPACK's right-hand sides come from a solution of moderate size. */
        Tensor rightSides(Tensor a, int count) {
            return TestMatrices.of(
                    dtype, multiply(a, gaussian(dtype, size, count, 7)).toDoubleArray(), size, count);
        }
    }

    /** Calls an operator, with every tensor argument in blocks of some side, and returns local results. */
    protected abstract List<Tensor> call(int block, String operator, Object... arguments);

    protected abstract Stream<Problem> problems();

    /** Returns every type in both precisions, at each pair of a size and a block side. */
    protected static Stream<Problem> everyType(int[]... sizesAndBlocks) {
        return Stream.of(sizesAndBlocks)
                .flatMap(pair -> Stream.of(TestMatrices.Type.values())
                        .flatMap(type -> Stream.of(DType.FLOAT32, DOUBLE)
                                .map(dtype -> new Problem(type, dtype, pair[0], pair[1]))));
    }

    @AfterEach
    void noScratchIsLeft() {
        assertThat(Libraries.scratchBytesInUse()).isZero();
    }

    @ParameterizedTest
    @MethodSource("problems")
    void choleskyAndItsSolversAreBackwardStable(Problem problem) {
        Tensor a = TestMatrices.positiveDefinite(problem.type(), problem.dtype(), problem.size(), 1);
        boolean upper = EnumSet.of(
                        TestMatrices.Type.UPPER, TestMatrices.Type.ILL_CONDITIONED, TestMatrices.Type.NEAR_OVERFLOW)
                .contains(problem.type());
        Tensor given = withUnread(a, upper);
        Tensor factor = call(problem.block(), "cholesky", given, upper).get(0);
        Tensor l = upper ? transpose(factor) : factor;
        assertThat(given).as("the input").isEqualTo(withUnread(a, upper));
        assertThat(factor.dtype()).isEqualTo(problem.dtype());
        assertThat(l).isEqualTo(l.tril(0));
        assertThat(factorization(a, l, transpose(l))).isLessThan(THRESHOLD);

        Tensor b = problem.rightSides(a, 3);
        Tensor x = call(problem.block(), "cholesky_solve", b, withUnread(factor, upper), upper)
                .get(0);
        assertThat(solve(a, x, b)).isLessThan(THRESHOLD);
        assertThat(inverse(
                        a,
                        call(problem.block(), "cholesky_inverse", factor, upper).get(0)))
                .isLessThan(THRESHOLD);
    }

    @ParameterizedTest
    @MethodSource("problems")
    void luOfAnyShapeIsBackwardStable(Problem problem) {
        int size = problem.size();
        for (Tensor a : List.of(problem.general(size, size / 2), problem.general(size / 2, size))) {
            List<Tensor> lu = call(problem.block(), "lu_with_info", a, true, false);
            assertThat(lu.get(2).get().asLong()).isZero();
            assertFactors(a, lu);
        }
    }

    @ParameterizedTest
    @MethodSource("problems")
    void squareSystemsAreBackwardStable(Problem problem) {
        Tensor a = problem.general(problem.size(), problem.size());
        Tensor b = problem.rightSides(a, problem.dtype() == DOUBLE ? 15 : 1);
        List<Tensor> lu = call(problem.block(), "lu_with_info", a);
        assertFactors(a, lu);
        assertThat(solve(
                        a,
                        call(problem.block(), "lu_solve", b, lu.get(0), lu.get(1))
                                .get(0),
                        b))
                .isLessThan(THRESHOLD);
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "FLOAT64"})
    void solveInverseAndDeterminantAgreeWithTheirDefinitions(DType dtype) {
        double[] values = {5, -4, 3, 2, -1, -0.5, 0.25};
        Tensor a = TestMatrices.withEigenvalues(dtype, values, 3);
        Tensor b = gaussian(dtype, 7, 5, 4);
        assertThat(solve(a, call(4, "solve", b, a).get(0), b)).isLessThan(THRESHOLD);
        assertThat(inverse(a, call(4, "inv", a).get(0))).isLessThan(THRESHOLD);
        List<Tensor> determinant = call(3, "slogdet", a);
        assertThat(determinant.get(0)).isEqualTo(Tensor.scalar(dtype, Scalar.of(-1)));
        assertThat(determinant.get(1).get().asDouble())
                .isCloseTo(Math.log(15), within(200 * TestRatios.epsilon(dtype)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void triangularSolvesTakeEveryFlag(int flags) {
        boolean upper = (flags & 1) != 0;
        boolean transposed = (flags & 2) != 0;
        boolean unit = (flags & 4) != 0;
        Tensor full =
                TestMatrices.general(upper ? TestMatrices.Type.UPPER : TestMatrices.Type.LOWER, DOUBLE, 8, 8, flags);
        Tensor t = fromFunction(
                DOUBLE, 8, 8, (i, j) -> unit && i == j ? 1 : full.get(i, j).asDouble());
        Tensor b = gaussian(DOUBLE, 8, 5, 1);
        Tensor given = withUnread(full, upper);
        Tensor x =
                call(3, "triangular_solve", b, given, upper, transposed, unit).get(0);
        assertThat(solve(transposed ? transpose(t) : t, x, b)).isLessThan(THRESHOLD);
        Tensor y = call(3, "linalg_solve_triangular", given, transposed ? transpose(b) : b, upper, !transposed, unit)
                .get(0);
        assertThat(transposed ? solve(transpose(t), transpose(y), b) : solve(t, y, b))
                .isLessThan(THRESHOLD);
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "6, 1", "3, 4"})
    void zeroColumnsAreReportedAndStillFactored(int first, int count) {
        Tensor a = TestMatrices.withZeroColumns(gaussian(DOUBLE, 7, 7, 1), first, count);
        List<Tensor> lu = call(3, "lu_with_info", a, true, false);
        assertThat(lu.get(2).get().asLong()).isEqualTo(first + 1);
        assertFactors(a, lu);
        assertThat(call(3, "slogdet", a))
                .extracting(number -> number.get().asDouble())
                .containsExactly(0.0, Double.NEGATIVE_INFINITY);
        assertRefused(() -> call(3, "inv", a), Kind.SINGULAR, "inv: the matrix is singular: pivot " + (first + 1));

        Tensor definite = TestMatrices.positiveDefinite(TestMatrices.Type.WELL_CONDITIONED, DOUBLE, 7, 1);
        Tensor hollow =
                TestMatrices.withZeroColumns(transpose(TestMatrices.withZeroColumns(definite, first, 1)), first, 1);
        assertRefused(() -> call(3, "cholesky", hollow), Kind.NOT_POSITIVE_DEFINITE, "minor " + (first + 1) + " ");
    }

    @Test
    void withoutPivotingTheRowsStay() {
        Tensor a = fromFunction(DOUBLE, 7, 9, (i, j) -> i == j ? 1 + i : 1.0 / (1 + Math.abs(i - j)) + (i > j ? 2 : 0));
        List<Tensor> lu = call(3, "lu_with_info", a, false);
        assertThat(lu.get(1)).isEqualTo(Tensor.of(new int[] {1, 2, 3, 4, 5, 6, 7}));
        SolverMethods.LuMatrices<Tensor> parts = lu.get(0).luUnpack(lu.get(1));
        assertThat(factorization(a, parts.l(), parts.u())).isLessThan(THRESHOLD);
        Tensor exchange = Tensor.of(new double[][] {{0, 1}, {1, 0}});
        assertRefused(() -> call(1, "lu_with_info", exchange, false), Kind.SINGULAR, "needs pivot = true");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1024})
    void aShortLastTileIsFactoredLikeTheOthers(int block) {
        Tensor a = fromFunction(DOUBLE, 5, 5, (i, j) -> Math.min(i, j) + 1);
        assertThat(call(block, "cholesky", a).get(0)).isEqualTo(fromFunction(DOUBLE, 5, 5, (i, j) -> i >= j ? 1 : 0));
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, -1})
    void theFailingMinorIsCountedInTheWholeMatrix(double corner) {
        Tensor a = fromFunction(DOUBLE, 4, 4, (i, j) -> i != j ? 0 : i == 3 ? corner : 1);
        String cause = corner == -1 ? "" : "; A has " + corner + " at [3, 3]";
        assertRefused(() -> call(2, "cholesky", a), Kind.NOT_POSITIVE_DEFINITE, "minor 4 is not positive" + cause);
    }

    @Test
    void aValueThatIsNotFiniteIsNamedWithItsPlace() {
        Tensor a = fromFunction(DOUBLE, 5, 5, (i, j) -> i == 1 && j == 4 ? Double.NaN : i == j ? 1 : 0);
        assertRefused(
                () -> call(2, "cholesky", a, true),
                Kind.NOT_POSITIVE_DEFINITE,
                "minor 5 is not positive; A has NaN at [1, 4]");
        assertRefused(() -> call(2, "lu_with_info", a), Kind.ARGUMENT, "lu_with_info: A has NaN at [1, 4]");
    }

    @Test
    void pivotsAreSoughtBeyondTheTile() {
        Tensor a = fromFunction(DOUBLE, 4, 4, (i, j) -> Math.abs(i - j) == 2 ? 1 : 0);
        Tensor x =
                call(2, "solve", Tensor.of(new double[] {1, 2, 3, 4}, 4, 1), a).get(0);
        assertThat(x).isEqualTo(Tensor.of(new double[] {3, 4, 1, 2}, 4, 1));
    }

    @Test
    void singularTrianglesAndBadPivotsAreRefused() {
        Tensor t = fromFunction(DOUBLE, 5, 5, (i, j) -> i == 3 && j == 3 ? 0 : 1);
        Tensor b = gaussian(DOUBLE, 5, 1, 1);
        assertRefused(() -> call(2, "triangular_solve", b, t), Kind.SINGULAR, "0 at [3, 3]");
        assertRefused(
                () -> call(2, "lu_solve", b, t, Tensor.of(new int[] {1, 2, 6, 4, 5})),
                Kind.INDEX,
                "pivot 6 at [2] is out of range");
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT32", "FLOAT64"})
    void aMatrixThatIsSingularToWorkingPrecisionIsRefused(DType dtype) {
        Tensor a = fromFunction(dtype, 3, 3, (i, j) -> (3 * i + j + 1) / 10.0);
        Tensor b = fromFunction(dtype, 3, 1, (i, j) -> i == 0 ? 1 : 0);
        assertRefused(() -> call(2, "solve", b, a), Kind.SINGULAR, "lstsq");
        assertRefused(() -> call(2, "inv", a), Kind.SINGULAR, "lstsq");
        assertRefused(() -> call(2, "lstsq", b, a), Kind.SINGULAR, "condition");
        SolverMethods.PackedLu<Tensor> lu = a.luWithInfo(true, false);
        assertRefused(() -> call(2, "lu_solve", b, lu.lu(), lu.pivots()), Kind.SINGULAR, "singular");
        Tensor l = fromFunction(dtype, 2, 2, (i, j) -> j == 0 ? 1 + 2 * i : i * Math.sqrt(TestRatios.epsilon(dtype)));
        assertRefused(() -> call(1, "cholesky_solve", b.narrow(0, 0, 2), l), Kind.SINGULAR, "condition");
        assertRefused(() -> call(1, "cholesky_inverse", l), Kind.SINGULAR, "condition");
    }

    /** The condition is 2^60 under any scaling, and yet the arithmetic is exact. */
    @Test
    void theRawResultIsGivenOnRequest() {
        Tensor a = fromFunction(DOUBLE, 60, 60, (i, j) -> i == j ? 1 : i < j ? -1 : 0);
        Tensor x = fromFunction(DOUBLE, 60, 1, (i, j) -> 1);
        Tensor b = a.matmul(x);
        SolverMethods.PackedLu<Tensor> lu = a.luWithInfo();
        assertThat(call(30, "solve", b, a, false).get(0)).isEqualTo(x);
        assertThat(call(30, "lstsq", b, a, false).get(0)).isEqualTo(x);
        assertThat(call(30, "lu_solve", b, lu.lu(), lu.pivots(), false).get(0)).isEqualTo(x);
        assertThat(call(30, "cholesky_solve", a.transpose().matmul(b), a, true, false)
                        .get(0))
                .isEqualTo(x);
        assertThat(call(30, "inv", a, false).get(0).get(0, 59).asDouble()).isCloseTo(0x1p58, withinPercentage(1e-10));
        assertThat(call(30, "cholesky_inverse", a, true, false)
                        .get(0)
                        .get(59, 59)
                        .asDouble())
                .isEqualTo(1);
        assertRefused(() -> call(2, "inv", Tensor.zeros(DOUBLE, 2, 2), false), Kind.SINGULAR, "singular");
    }

    /** Every pivot is 1, and the inverse has an element of 2^58. */
    @Test
    void largePivotsHideNoSingularity() {
        Tensor a = fromFunction(DOUBLE, 60, 60, (i, j) -> i == j ? 1 : i < j ? -1 : 0);
        assertRefused(() -> call(60, "inv", a), Kind.SINGULAR, "condition");
    }

    @Test
    void unitsMakeNoMatrixSingular() {
        Tensor ones = fromFunction(DOUBLE, 2, 1, (i, j) -> 1);
        Tensor diagonal = Tensor.of(new double[][] {{0x1p-100, 0}, {0, 1}});
        Tensor expected = Tensor.of(new double[] {0x1p100, 1}, 2, 1);
        assertThat(call(1, "inv", diagonal).get(0).matmul(ones)).isEqualTo(expected);
        assertThat(call(2, "lstsq", ones, diagonal).get(0)).isEqualTo(expected);
        assertThat(call(2, "cholesky_solve", ones, diagonal.sqrt()).get(0)).isEqualTo(expected);
        assertThat(call(2, "lu_solve", ones, diagonal, Tensor.of(new int[] {1, 2}))
                        .get(0))
                .isEqualTo(expected);

        // Partial pivoting takes the first row, and then gives [0, 1].
        Tensor rows = Tensor.of(new double[][] {{1, 1e20}, {1, 1}});
        assertThat(call(2, "solve", Tensor.of(new double[] {1e20, 2}, 2, 1), rows)
                        .get(0)
                        .toDoubleArray())
                .containsExactly(new double[] {1, 1}, within(1e-15));

        Tensor band = fromFunction(DOUBLE, 4, 4, (i, j) -> i == j ? 3 : Math.abs(i - j) == 1 ? 1 : 0);
        Tensor units = Tensor.of(new double[] {1, 1e-20, 1e-40, 1e-60}, 1, 4);
        Tensor x = call(4, "solve", band.sum(1).unsqueeze(1), band.mul(units)).get(0);
        assertThat(x.mul(units.transpose()).toDoubleArray()).containsExactly(new double[] {1, 1, 1, 1}, within(1e-14));
    }

    @Test
    void checkErrorsNamesTheBatchElement() {
        Tensor fine = Tensor.of(new int[] {0, 0, 0, 0}, 2, 2);
        assertThat(call(1, "check_errors", fine)).containsExactly(fine);
        Tensor info = Tensor.of(new int[] {0, 0, 3, 0}, 2, 2);
        assertRefused(
                () -> call(1, "check_errors", info),
                Kind.SINGULAR,
                "batch element [1, 0]: the matrix is singular: pivot 3");
        assertRefused(() -> call(1, "check_errors", info, "cholesky"), Kind.NOT_POSITIVE_DEFINITE, "minor 3");
    }

    private static void assertFactors(Tensor a, List<Tensor> lu) {
        SolverMethods.LuMatrices<Tensor> parts = lu.get(0).luUnpack(lu.get(1));
        assertThat(factorization(a, parts.p(), parts.l(), parts.u())).isLessThan(THRESHOLD);
        assertThat(distance(parts.l(), parts.l().clamp(Scalar.of(-1), Scalar.of(1))))
                .as("multipliers above 1")
                .isZero();
    }

    /** Puts NaN in the triangle that an operator must not read. */
    private static Tensor withUnread(Tensor a, boolean upper) {
        int size = a.shape().intSize(0);
        return fromFunction(
                a.dtype(),
                size,
                size,
                (i, j) -> (upper ? i > j : i < j) ? Double.NaN : a.get(i, j).asDouble());
    }

    private static void assertRefused(ThrowingCallable call, Kind kind, String message) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TensorException.class, error -> assertThat(error.kind()).isEqualTo(kind))
                .hasMessageContaining(message);
    }
}
