package io.sparktensor.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.blas.Workspaces;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class TridiagonalEigenTest {
    private static final int ORDER = 150;

    static Stream<Arguments> matrices() {
        Random random = new Random(1);
        return Stream.of(
                matrix("random", i -> random.nextGaussian(), i -> random.nextGaussian()),
                matrix("second differences", i -> 2, i -> -1),
                matrix("Wilkinson's", i -> Math.abs(i - ORDER / 2), i -> 1),
                matrix("Wilkinson's, glued", i -> Math.abs(i % 21 - 10), i -> i % 21 == 20 ? 1e-10 : 1),
                matrix("one cluster", i -> 1, i -> 1e-14 * random.nextGaussian()),
                matrix("graded", i -> Math.pow(0.02, i), i -> Math.pow(0.02, i + 0.5)),
                matrix("Clement's", i -> 0, i -> Math.sqrt((i + 1.0) * (ORDER - 1 - i))),
                matrix("diagonal", i -> i % 3, i -> 0),
                matrix("any magnitudes", i -> i % 2, i -> Math.pow(10, -16 * random.nextDouble())));
    }

    private static Arguments matrix(String name, IntToDoubleFunction diagonal, IntToDoubleFunction beside) {
        return Arguments.of(
                name,
                IntStream.range(0, ORDER).mapToDouble(diagonal).toArray(),
                IntStream.range(0, ORDER).mapToDouble(beside).toArray());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("matrices")
    void vectorsThatAreMadeApartFitTogether(String name, double[] diagonal, double[] beside) {
        Tensor t = TestMatrices.fromFunction(
                DType.FLOAT64,
                ORDER,
                ORDER,
                (i, j) -> i == j ? diagonal[i] : Math.abs(i - j) == 1 ? beside[Math.min(i, j)] : 0);
        TridiagonalEigen eigen = TridiagonalEigen.of(diagonal, beside);
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix z = workspace.rowMajor(ORDER, ORDER);
            for (int first = 0; first < ORDER; first += ORDER / 3) {
                eigen.vectors(first, z.columns(first, ORDER / 3));
            }
            Tensor v = z.toTensor();
            assertThat(eigen.values()).isSorted();
            assertThat(TestRatios.factorization(t, v.mul(Tensor.of(eigen.values())), v.transpose()))
                    .as(name)
                    .isLessThan(2);
            assertThat(TestRatios.factorization(Matrices.identity(ORDER, ORDER), v.transpose(), v))
                    .as(name)
                    .isLessThan(2);
        }
    }

    @Test
    void eitherLibraryReducesToTheSameValues() {
        Tensor a = TestMatrices.gaussian(DType.FLOAT64, 40, 40, 1);
        for (Workspace workspace : List.of(new Workspace(DType.FLOAT64), Workspaces.onNetlib(DType.FLOAT64))) {
            try (workspace) {
                Tensor t = Lapack.sytrd(workspace.stageColumnMajor(a)).toTensor();
                assertThat(TridiagonalEigen.of(
                                        t.narrow(1, 0, 1).toDoubleArray(),
                                        t.narrow(1, 1, 1).toDoubleArray())
                                .values())
                        .containsExactly(a.symeig(false, false).eigenvalues().toDoubleArray(), within(1e-13));
            }
        }
    }
}
