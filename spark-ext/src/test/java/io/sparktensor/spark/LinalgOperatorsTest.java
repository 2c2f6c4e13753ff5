package io.sparktensor.spark;

import static io.sparktensor.linalg.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.DType;
import io.sparktensor.core.Metric;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link Linalg} and the operators are two faces of the same algorithms. */
class LinalgOperatorsTest {
    private static final DType DOUBLE = DType.FLOAT64;
    private static final Tensor A = gaussian(DOUBLE, 24, 24, 1);
    private static final Tensor DEFINITE =
            A.add(A.transpose()).add(Matrices.identity(24, 24).mul(20));
    private static final Tensor B = gaussian(DOUBLE, 24, 1, 2).reshape(24);

    private final SparkSession spark = SolverSessions.forced(TestSessions.local());

    private DistributedTensor inBlocks(Tensor tensor) {
        return Tensors.distribute(spark, tensor, tensor.shape().rank() == 1 ? new long[] {7} : new long[] {7, 9});
    }

    private static void assertClose(DistributedTensor actual, Tensor expected) {
        assertThat(actual.shape()).isEqualTo(expected.shape());
        assertThat(actual.dtype()).isEqualTo(expected.dtype());
        assertThat(actual.collect().toDoubleArray()).containsExactly(expected.toDoubleArray(), within(1e-10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cholesky", "symeig"})
    void nothingOutlivesItsResult(String function) {
        Set<Integer> before = KeyedTables.marked(spark);
        DistributedTensor a = inBlocks(A);
        DistributedTensor b = inBlocks(B);
        List<DistributedTensor> outputs = new ArrayList<>();
        try (Result result = run(function, a, b, outputs)) {
            outputs.forEach(DistributedTensor::collect);
            assertThat(KeyedTables.marked(spark).equals(before))
                    .as(result + " caches")
                    .isEqualTo(function.equals("knn"));
        }
        assertThat(before).containsAll(KeyedTables.marked(spark));
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"lu", "solve", "qr", "svd", "pca", "lstsq", "knn"})
    void nothingOutlivesTheOtherResults(String function) {
        nothingOutlivesItsResult(function);
    }

    private Result run(String function, DistributedTensor a, DistributedTensor b, List<DistributedTensor> outputs) {
        switch (function) {
            case "cholesky" -> {
                Cholesky cholesky = Linalg.cholesky(inBlocks(DEFINITE));
                outputs.addAll(List.of(cholesky.l(), cholesky.solve(b)));
                return cholesky;
            }
            case "lu" -> {
                Lu lu = Linalg.lu(a);
                outputs.addAll(List.of(lu.l(), lu.u(), lu.solve(b), lu.inverse()));
                return lu;
            }
            case "solve" -> {
                Solution solution = Linalg.solve(a, b, Solution.Options.defaults());
                outputs.addAll(List.of(solution.x(), Linalg.solve(a, b)));
                return solution;
            }
            case "qr" -> {
                Qr qr = Linalg.qr(a);
                assertThat(qr.rank()).isEqualTo(24);
                outputs.addAll(List.of(qr.q(), qr.r()));
                return qr;
            }
            case "svd" -> {
                Svd svd = Linalg.svd(a);
                outputs.addAll(List.of(svd.u(), svd.s(), svd.v()));
                return svd;
            }
            case "pca" -> {
                Pca pca = Linalg.pca(a, 2);
                outputs.addAll(List.of(pca.scores(), pca.components(), pca.svd().u()));
                return pca;
            }
            case "lstsq" -> {
                LeastSquares fit = Linalg.lstsq(a, b);
                assertThat(fit.conditionEstimate()).isGreaterThan(1);
                outputs.add(fit.solution());
                return fit;
            }
            case "knn" -> {
                Neighbors found = Linalg.knn(a, a, 2, Metric.DOT);
                outputs.addAll(List.of(found.distances(), found.indices()));
                return found;
            }
            default -> {
                SymmetricEigen eigen = Linalg.symeig(inBlocks(DEFINITE));
                assertClose(eigen.vectors(), DEFINITE.symeig(true, true).eigenvectors());
                assertThat(eigen.vectors().explain()).contains("symeig by two-stage reduction");
                outputs.add(eigen.values());
                return eigen;
            }
        }
    }

    @Test
    @Tag("long")
    void lostVectorsAreComputedAgainWithTheSameBits() {
        Tensor clustered = TestMatrices.withEigenvalues(
                DOUBLE, IntStream.range(0, 70).mapToDouble(i -> i % 3).toArray(), 1);
        try (SymmetricEigen eigen = Linalg.symeig(inBlocks(clustered));
                Svd svd = Linalg.svd(inBlocks(clustered))) {
            List<DistributedTensor> factors = List.of(eigen.vectors(), svd.u(), svd.v());
            List<Tensor> first =
                    factors.stream().map(DistributedTensor::collect).toList();
            SolverSessions.loseEverything(spark);
            assertThat(factors.stream().map(DistributedTensor::collect)).containsExactlyElementsOf(first);
            assertThat(List.of(eigen.residual(), svd.residual())).allMatch(residual -> residual < 1e-14);
        }
    }

    @Test
    @Tag("long")
    void aMatrixWhosePanelFitsNoTaskIsFactored() {
        try (Lu lu = Linalg.lu(Tensors.randn(TestSessions.local(), DType.FLOAT32, Shape.of(1_100_000, 32), 1))) {
            assertThat(lu.packed().explain()).contains("tournament");
            assertThat(lu.residual()).isLessThan(1e-6);
        }
    }

    @Test
    void aSmallEigenproblemGoesToLapack() {
        try (SymmetricEigen eigen = Linalg.symeig(Tensors.distribute(TestSessions.local(), DEFINITE, 7))) {
            assertThat(List.of(eigen.values(), eigen.vectors().mul(2)))
                    .allMatch(output -> output.explain().contains("symeig by LAPACK in one task"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {69, 70})
    void aMediumOneIsReducedInOneTask(int order) {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "4k");
        Tensor a = gaussian(DOUBLE, order, order, 1).triu(0).mul(order == 70 ? 1e-200 : 1);
        try (SymmetricEigen eigen = Linalg.symeig(Tensors.distribute(spark, a, 34))) {
            assertThat(eigen.vectors().explain()).contains("symeig by reduction in one task");
            assertClose(eigen.vectors(), a.symeig(true, true).eigenvectors());
            assertClose(
                    eigen.values().div(a.amax()),
                    a.symeig(false, true).eigenvalues().div(a.amax()));
        }
    }

    @Test
    void theLocalOperatorsAgreeWithTheirDefinitions() {
        Tensor centred = A.sub(A.mean(0));
        var pca = A.pca(3);
        Tensor v = centred.svd().v().narrow(1, 0, 3);
        Tensor penalised = centred.transpose()
                .matmul(centred)
                .add(Matrices.identity(24, 24).mul(0.5));
        Tensor slopes = penalised.inv().matmul(centred.transpose().matmul(B));
        IdentityHashMap<Tensor, Tensor> expected = new IdentityHashMap<>();
        expected.put(pca.components(), v);
        expected.put(pca.scores(), centred.matmul(v));
        expected.put(pca.mean(), A.mean(0));
        expected.put(
                pca.explainedVariance(),
                centred.svdvals().narrow(0, 0, 3).pow(2).div(23));
        expected.put(A.svdTopk(2).u(), A.svd().u().narrow(1, 0, 2));
        expected.put(
                A.symeigTopk(2, false).eigenvalues(),
                A.symeig(false, false).eigenvalues().narrow(0, 22, 2));
        expected.put(A.ridge(B, 0.5, true).solution().narrow(0, 1, 24), slopes);
        expected.put(
                A.knn(DEFINITE, 3, Metric.DOT).distances(),
                A.matmul(DEFINITE).sort(1, true).values().narrow(1, 0, 3));
        expected.put(A.matmul(A.linalgSolve(B)), B);
        expected.put(DEFINITE.matmul(DEFINITE.triu(0).solveSpd(A, true)), A);
        expected.forEach((actual, wanted) -> assertThat(actual.allclose(wanted, 0, 1e-10, false))
                .as("%s", wanted)
                .isTrue());

        assertThatThrownBy(() -> A.pca(25)).hasMessage("pca: k is 25, but a matrix of 24 x 24 has only 24 values");
        assertThat(spark
                        .sql(
                                "SELECT tensor_ridge(array(array(0, 5), array(1, 5), array(2, 5)), array(3, 5, 7), intercept => true).solution")
                        .first()
                        .<Double>getList(0)
                        .stream()
                        .mapToDouble(Double::doubleValue)
                        .toArray())
                .containsExactly(new double[] {3, 2, 0}, within(1e-13));
    }

    @Test
    @Tag("long")
    void theDistributedOperatorsAgreeWithTheLocalOnes() {
        Tensor weights = B.abs();
        Object[][] calls = {
            {"pca", A, 3},
            {"pca", A.narrow(1, 0, 5).mul(10).to(DType.INT32)},
            {"svd_topk", A, 2},
            {"symeig_topk", A, 2, false},
            {"ridge", A, B, 0.5, true, weights},
            {"ridge", A.narrow(1, 0, 5), A},
            {"knn", A, DEFINITE, 3, "cosine"},
            {"linalg_solve", A, B},
            {"solve_spd", DEFINITE.triu(0), A, true}
        };
        for (Object[] call : calls) {
            Object[] arguments = Arrays.copyOfRange(call, 1, call.length);
            List<Object> expected = A.call((String) call[0], arguments);
            arguments[0] = inBlocks((Tensor) arguments[0]);
            Set<Integer> before = KeyedTables.marked(spark);
            List<Object> outputs = ((DistributedTensor) arguments[0]).call((String) call[0], arguments);
            for (int i = 0; i < outputs.size(); i++) {
                assertClose((DistributedTensor) outputs.get(i), (Tensor) expected.get(i));
            }
            outputs.forEach(output -> ((DistributedTensor) output).unpersist());
            assertThat(before).containsAll(KeyedTables.marked(spark));
        }
        assertThatThrownBy(() -> {
                    DistributedTensor a = Tensors.distribute(spark, gaussian(DOUBLE, 60, 60, 1));
                    a.call("symeig_topk", a, 1, true, null, 1, 0, false);
                })
                .hasMessageStartingWith("symeig_topk: the iteration did not converge");
    }

    @Test
    void aSymmetricMatrixMayComeFromAShuffledTable() {
        SparkSession usual = TestSessions.local();
        Dataset<Row> table =
                usual.sql("SELECT * FROM VALUES (20, array(1D, 3D), 7D), (10, array(4D, 1D), 6D) AS t(id, a, b)");
        DistributedTensor a = Tensors.fromColumn(table, "id", "a");
        try (Solution solution = Linalg.solve(
                        a,
                        Tensors.fromColumn(table, "id", "b"),
                        Solution.Options.defaults().positiveDefinite(true));
                Cholesky cholesky = Linalg.cholesky(a)) {
            assertClose(solution.x(), Tensor.of(new double[] {1, 2}));
            assertThat(solution.residual()).isLessThan(1e-15);
            assertThat(cholesky.l().toColumn("id", "l").where("id = 10").first().<Double>getList(1))
                    .containsExactly(2.0, 0.0);
        }
    }

    @Test
    @Tag("long")
    void aLargeSystemIsRefinedOrElseSolvedInFloat64() {
        SparkSession usual = TestSessions.local();
        DistributedTensor a = Tensors.randn(usual, DOUBLE, Shape.of(4096, 4096), 1);
        DistributedTensor b = Tensors.randn(usual, DOUBLE, Shape.of(4096), 2);
        Set<Integer> before = KeyedTables.marked(usual);
        for (double scale : new double[] {1, 1e100}) {
            try (Solution solution = Linalg.solve(a.mul(scale), b, Solution.Options.defaults())) {
                assertThat(solution.x().explain().contains("refinement")).isEqualTo(scale == 1);
                assertThat(solution.residual()).isLessThan(scale == 1 ? 2e-16 : 1e-14);
                assertThat(solution.conditionEstimate()).isBetween(1e4, 1e9);
            }
        }
        assertThat(before).containsAll(KeyedTables.marked(usual));
    }
}
