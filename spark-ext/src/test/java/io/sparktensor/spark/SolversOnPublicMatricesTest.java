package io.sparktensor.spark;

import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Matrices of the SuiteSparse collection, with NumPy's determinants. Skipped where the files are absent. */
class SolversOnPublicMatricesTest {
    private static DistributedTensor read(String name, int block) {
        Path file = Path.of(System.getProperty("project.root"), "../shared/data/mtx", name + ".mtx");
        assumeTrue(Files.exists(file));
        return Tensors.read(SolverSessions.forced(TestSessions.local()), file.toString())
                .rechunk(block)
                .compute();
    }

    @ParameterizedTest
    @CsvSource({
        "LFAT5, 3, 73.53277614",
        "bcsstk01_converted, 20, 818.9775299",
        "bcsstk02_converted, 100, 499.4682358",
        "494_bus, 64, 1628.406033"
    })
    void choleskyGivesTheDeterminant(String name, int block, double logDeterminant) {
        DistributedTensor a = read(name, block);
        Cholesky cholesky = Linalg.cholesky(a);
        assertThat(cholesky.logDeterminant()).isCloseTo(logDeterminant, withinPercentage(1e-7));
        Tensor l = cholesky.l().collect();
        assertThat(TestRatios.factorization(a.collect(), l, l.transpose())).isLessThan(THRESHOLD);
    }

    @Test
    void anIndefiniteMatrixIsRefused() {
        DistributedTensor a = read("jagmesh7", 500);
        assertThatThrownBy(() -> Linalg.cholesky(a)).hasMessageContaining("not positive definite: leading minor");
    }

    @ParameterizedTest
    @CsvSource({"west0067, 25", "lp_afiro, 10", "ash219, 40"})
    void luIsBackwardStable(String name, int block) {
        DistributedTensor a = read(name, block);
        Lu lu = Linalg.lu(a);
        Tensor permuted =
                a.collect().to(DType.FLOAT64).indexSelect(0, lu.permutation().collect());
        assertThat(TestRatios.factorization(permuted, lu.l().collect(), lu.u().collect()))
                .isLessThan(THRESHOLD);
    }

    @Test
    void aSystemWithZerosOnItsDiagonalIsSolved() {
        DistributedTensor a = read("west0067", 34);
        Tensor b = TestMatrices.gaussian(DType.FLOAT64, 67, 2, 1);
        Tensor x = Linalg.solve(a, Tensors.distribute(a.spark(), b)).collect();
        assertThat(TestRatios.solve(a.collect(), x, b)).isLessThan(THRESHOLD);
    }
}
