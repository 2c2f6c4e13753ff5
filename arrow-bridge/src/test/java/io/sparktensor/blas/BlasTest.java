package io.sparktensor.blas;

import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static io.sparktensor.linalg.TestRatios.distance;
import static io.sparktensor.linalg.TestRatios.factorization;
import static io.sparktensor.linalg.TestRatios.forwardError;
import static io.sparktensor.linalg.TestRatios.multiply;
import static io.sparktensor.linalg.TestRatios.orthogonality;
import static io.sparktensor.linalg.TestRatios.solve;
import static io.sparktensor.linalg.TestRatios.transpose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.blas.Lapack.SingularVectors;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.linalg.Finite;
import io.sparktensor.linalg.Precision;
import io.sparktensor.linalg.Products;
import io.sparktensor.linalg.TestMatrices;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BlasTest {
    static Stream<Arguments> libraries() {
        return Stream.of(Library.installed(), new Netlib())
                .flatMap(library -> Stream.of(DType.FLOAT32, DType.FLOAT64).map(dtype -> Arguments.of(library, dtype)));
    }

    @AfterEach
    void noScratchIsLeft() {
        assertThat(Libraries.scratchBytesInUse()).isZero();
    }

    private static Matrix staged(Workspace workspace, Tensor tensor, int layouts, int bit) {
        return (layouts >> bit & 1) == 0 ? workspace.stage(tensor) : workspace.stageColumnMajor(tensor);
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void stagingKeepsEveryValueInEveryLayout(Library library, DType dtype) {
        Tensor whole = gaussian(dtype, 300, 270, 1);
        List<Tensor> views = List.of(
                whole,
                transpose(whole),
                Views.slice(whole, 1, 3, 50, 5),
                Views.slice(whole, 1, 7, 1, 1),
                Views.slice(whole, 0, 7, 1, 1),
                Views.slice(whole, 0, 0, 0, 1),
                Views.expand(gaussian(dtype, 1, 9, 2), Shape.of(4, 9)),
                Views.expand(gaussian(dtype, 9, 1, 2), Shape.of(9, 4)),
                gaussian(dtype, 9, 1, 3));
        try (Workspace workspace = new Workspace(library, dtype)) {
            for (Tensor view : views) {
                assertThat(workspace.stage(view).toTensor()).isEqualTo(view);
                assertThat(workspace.stageColumnMajor(view).toTensor()).isEqualTo(view);
                assertThat(workspace.stageColumnMajor(view).toTensorAsStored()).isEqualTo(view);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void productsAndSolvesTakeEveryMixOfLayouts(Library library, DType dtype) {
        Tensor a = gaussian(dtype, 13, 5, 1);
        Tensor b = gaussian(dtype, 5, 7, 2);
        Tensor upper = TestMatrices.general(TestMatrices.Type.UPPER, dtype, 5, 5, 3);
        for (int layouts = 0; layouts < 8; layouts++) {
            try (Workspace workspace = new Workspace(library, dtype)) {
                Matrix c = staged(workspace, gaussian(dtype, 13, 7, 4), layouts, 0);
                Blas.gemm(1, staged(workspace, a, layouts, 1), staged(workspace, b, layouts, 2), 0, c);
                assertThat(factorization(c.toTensor(), a, b)).isLessThan(THRESHOLD);

                Matrix gram = staged(workspace, gaussian(dtype, 13, 13, 5), layouts, 0);
                Blas.syrk(1, staged(workspace, a, layouts, 1), 0, gram);
                assertThat(factorization(gram.mirrorLower().toTensor(), a, transpose(a)))
                        .isLessThan(THRESHOLD);

                Matrix x = staged(workspace, b, layouts, 0);
                Matrix triangle = staged(workspace, upper, layouts, 1);
                Blas.trsm(Triangle.UPPER, triangle, x);
                assertThat(solve(upper, x.toTensor(), b)).isLessThan(THRESHOLD);
                Blas.trmm(Triangle.UPPER, triangle, x);
                assertThat(forwardError(x.toTensor(), b, 2)).isLessThan(THRESHOLD);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void lapackIsAskedForItsWorkArray(Library library, DType dtype) {
        Tensor a = gaussian(dtype, 40, 9, 1);
        try (Workspace workspace = new Workspace(library, dtype)) {
            Matrix q = workspace.stageColumnMajor(a);
            Matrix tau = workspace.matrix(9, 1);
            Lapack.geqrf(q, tau);
            Tensor r = workspace.rowMajor(9, 9).load(q.rows(0, 9)).keepUpper().toTensor();
            Lapack.orgqr(q, tau);
            assertThat(factorization(a, q.toTensor(), r)).isLessThan(THRESHOLD);
            assertThat(orthogonality(q.toTensor())).isLessThan(THRESHOLD);
        }
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void eachRoutineAgreesWithAKnownAnswer(Library library, DType dtype) {
        try (Workspace workspace = new Workspace(library, dtype)) {
            Tensor known = Precision.to(dtype, Tensor.of(new double[] {5, 4, 4, 5}, 2, 2));
            // In the last corner of a larger matrix, where offsets and leading dimensions count.
            Matrix a = workspace.matrix(5, 4).fill(Double.NaN).block(3, 2, 2, 2);
            Matrix values = workspace.matrix(2, 2);
            Matrix first = values.columns(0, 1);
            Matrix u = workspace.matrix(2, 2);
            Matrix vt = workspace.matrix(2, 2);

            assertThat(Lapack.syevd(Triangle.LOWER, a.load(known), first, true)).isTrue();
            assertHolds(first, 1, 9);
            assertThat(Lapack.syevr(Triangle.LOWER, workspace.stageColumnMajor(known), first, u.columns(0, 1)))
                    .isTrue();
            assertHolds(first.rows(0, 1), 9);
            assertThat(u.get(0, 0) * u.get(1, 0)).isCloseTo(0.5, within(1e-6));
            assertThat(Lapack.gesdd(SingularVectors.THIN, a.load(known), first, u, vt))
                    .isTrue();
            assertHolds(first, 9, 1);
            assertThat(Lapack.gesvd(SingularVectors.THIN, a.load(known), first.fill(0), u, vt))
                    .isTrue();
            assertHolds(first, 9, 1);
            assertThat(Lapack.geev(workspace.stageColumnMajor(known), values, true, u))
                    .isTrue();
            assertHolds(values, 9, 0, 1, 0);

            assertThat(Lapack.potrf(a.load(known))).isZero();
            Lapack.potri(a);
            assertHolds(a.mirrorLower(), 5 / 9.0, -4 / 9.0, -4 / 9.0, 5 / 9.0);
            Lapack.trtri(Triangle.UPPER, a.load(known));
            assertHolds(a, 0.2, -0.16, 4, 0.2);
            assertThat(Lapack.getrf(u.load(known), new int[2])).isZero();
            assertHolds(u, 5, 4, 0.8, 1.8);

            vt.load(known).set(1, 1, 6);
            u.load(vt);
            assertThat(Lapack.geqp3(vt, first)).containsExactly(1, 0);
            Lapack.ormqr(vt, first, true, u);
            assertHolds(u.columns(1, 1), -Math.sqrt(52), 0);

            Blas.gemm(1, u.load(known), u, 0, a);
            Blas.scale(-2, a.rows(1, 1));
            assertHolds(a, 41, 40, -80, -82);
            assertThat(Blas.squareSum(a)).isEqualTo(16405);
            assertThat(Blas.norm(a)).isCloseTo(Math.sqrt(16405), within(1e-4));
        }
    }

    private static void assertHolds(Matrix matrix, double... values) {
        assertThat(matrix.toTensor().toDoubleArray()).containsExactly(values, within(1e-5));
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void aValueThatIsNotFiniteIsNamedWithItsPlace(Library library, DType dtype) {
        try (Workspace workspace = new Workspace(library, dtype)) {
            Matrix a = workspace.matrix(70, 30).fill(dtype == DType.FLOAT32 ? Float.MAX_VALUE : Double.MAX_VALUE);
            assertThat(Finite.all(a)).isTrue();
            a.fill(1).set(41, 17, Double.NaN);
            assertThatThrownBy(() -> Finite.require(a, "A", 100, 0)).hasMessageContaining("NaN at [141, 17]");
        }
    }

    @Test
    void aProductWithOneColumnDoesNotReadItsTarget() {
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix a = workspace.matrix(20, 20).fill(1);
            for (Matrix either : List.of(a, a.transposed())) {
                Matrix c = workspace.matrix(20, 1).fill(Double.NaN);
                Blas.gemm(1, either, a.columns(0, 1), 0, c);
                assertThat(c.toTensor().toDoubleArray()).containsOnly(20);
            }
        }
    }

    @Test
    void aMatrixCannotOutliveItsWorkspace() {
        Matrix escaped;
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            escaped = workspace.matrix(2, 2);
        }
        assertThatThrownBy(escaped::toTensor).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @CsvSource({"2,3,4", "1,70000,1", "2100,3,2", "3,5,2100", "40,1700,50", "3,0,2"})
    void matmulAgreesWithThePlainLoop(int rows, int depth, int columns) {
        Tensor a = TestMatrices.fromFunction(DType.FLOAT64, rows, depth, (i, j) -> (i * 7 + j) % 5 - 2);
        Tensor b = transpose(TestMatrices.fromFunction(DType.FLOAT64, columns, depth, (i, j) -> (i + j * 3) % 7));
        assertThat(distance(Products.matmul(a, b), multiply(a, b))).isZero();
        assertThat(distance(Products.matmul(transpose(b), b), multiply(transpose(b), b)))
                .isZero();
    }

    @Test
    void integerProductsAreExactAndBatchesBroadcast() {
        Tensor a = Tensor.of(new long[] {1L << 60, 1, 2, 3}, 2, 1, 1, 2);
        Tensor b = Tensor.of(new long[] {1, 1, 2, -1}, 1, 2, 2, 1);
        assertThat(Products.matmul(a, b))
                .isEqualTo(Tensor.of(new long[] {(1L << 60) + 1, (1L << 61) - 1, 5, 1}, 2, 2, 1, 1));
    }
}
