package io.sparktensor.spark.linalg;

import static io.sparktensor.linalg.TestMatrices.gaussian;
import static io.sparktensor.linalg.TestRatios.THRESHOLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.blas.Triangle;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.TestMatrices;
import io.sparktensor.linalg.TestRatios;
import io.sparktensor.spark.JobLog;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.jdk.javaapi.CollectionConverters;

/** The algorithms that only large matrices reach, called on small ones. */
class SquareAlgorithmsTest {
    private static final DType DOUBLE = DType.FLOAT64;

    private final SparkSession spark = TestSessions.local();

    private Blocks inTiles(Tensor matrix, long... sizes) {
        return Blocks.distribute(spark, matrix, Grid.regular(matrix.shape(), sizes));
    }

    @Test
    void aTournamentFindsPivotsInAnyBlock() {
        assertTournament(gaussian(DOUBLE, 150, 3, 1), true);
    }

    @Test
    @Tag("long")
    void aTournamentFactorsAnyShapeAndRank() {
        Tensor tall = gaussian(DOUBLE, 300, 11, 1);
        assertTournament(tall, true);
        assertTournament(tall.to(DType.FLOAT32), true);
        assertTournament(
                tall.mul(TestMatrices.fromFunction(DOUBLE, 300, 11, (i, j) -> j == 4 || i < 200 ? 0 : 1)), true);
        assertTournament(tall.narrow(1, 0, 2).matmul(gaussian(DOUBLE, 2, 7, 2)), true);
        assertTournament(gaussian(DOUBLE, 9, 9, 1), true);
        assertTournament(gaussian(DOUBLE, 5, 12, 1), true);
        assertTournament(tall.add(Matrices.identity(300, 11).mul(50)), false);
    }

    private void assertTournament(Tensor a, boolean pivot) {
        Set<Object> before =
                Set.copyOf(CollectionConverters.asJava(spark.sparkContext().getPersistentRDDs())
                        .keySet());
        LuFactors lu = TournamentLu.factor(inTiles(a, 70, 4), pivot, 3, 24);
        var unpacked = lu.packed().collect("LU").luUnpack(lu.pivots());
        assertThat(TestRatios.factorization(a, unpacked.p().matmul(unpacked.l()), unpacked.u()))
                .isLessThan(THRESHOLD);
        assertThat(Arrays.stream(unpacked.l().toDoubleArray())).allMatch(multiplier -> Math.abs(multiplier) < 8);
        lu.packed().unpersist();
        assertThat(before)
                .containsAll(CollectionConverters.asJava(spark.sparkContext().getPersistentRDDs())
                        .keySet());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void refinementReachesTheBackwardErrorOfFloat64(boolean positiveDefinite) {
        Tensor a = positiveDefinite
                ? TestMatrices.withEigenvalues(DOUBLE, TestMatrices.geometric(40, 1e3), 1)
                : gaussian(DOUBLE, 40, 40, 1);
        a = positiveDefinite ? a.add(a.transpose()) : a;
        Tensor b = gaussian(DOUBLE, 40, 3, 2).mul(Tensor.of(new double[] {1, 0, 1e-200}));
        Tensor given =
                positiveDefinite ? a.tril(0).add(gaussian(DOUBLE, 40, 40, 3).triu(1)) : a;

        Tensor x = refined(given, b, positiveDefinite).orElseThrow();

        assertThat(TestRatios.solve(a, x.narrow(1, 0, 1), b.narrow(1, 0, 1))).isLessThan(4);
        assertThat(x.narrow(1, 1, 1).toDoubleArray()).containsOnly(new double[] {0}, within(0.0));
        assertThat(TestRatios.solve(a, x.narrow(1, 2, 1), b.narrow(1, 2, 1))).isLessThan(4);
    }

    @Test
    @Tag("long")
    void refinementGivesUpWhereFloat32DoesNotDo() {
        Tensor regular = TestMatrices.withEigenvalues(DOUBLE, TestMatrices.geometric(40, 10), 1);
        Tensor half = gaussian(DOUBLE, 40, 39, 1);
        for (Tensor a : List.of(
                TestMatrices.withEigenvalues(DOUBLE, TestMatrices.geometric(40, 1e10), 1),
                half.matmul(half.transpose()),
                regular.mul(1e60),
                regular.mul(1e-60),
                regular.mul(0))) {
            // This B has a solution even if A is singular.
            Tensor b = a.matmul(gaussian(DOUBLE, 40, 1, 2));
            assertThat(refined(a, b, false)).isEmpty();
            assertThat(refined(a, b, true)).isEmpty();
        }
    }

    private Optional<Tensor> refined(Tensor a, Tensor b, boolean positiveDefinite) {
        Blocks blocks = inTiles(a, 17, 23);
        Algebra algebra = Algebra.on(blocks);
        try {
            return DistributedSystem.refined(algebra, blocks, inTiles(b, 40, 3), positiveDefinite)
                    .map(solved -> algebra.fetch(solved.x()));
        } finally {
            algebra.releaseAll();
        }
    }

    @Test
    void theJobsOfATriangularSolveDoNotGrowWithThePanels() {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        Tensor t = gaussian(DOUBLE, 120, 120, 1)
                .tril(0)
                .add(Matrices.identity(120, 120).mul(20));
        Tensor b = gaussian(DOUBLE, 120, 2, 2);
        for (int tile : new int[] {30, 2}) {
            JobLog log = JobLog.of(spark, () -> {
                Blocks x = BlockedTriangularSolve.solve(Triangle.LOWER, inTiles(t, tile, tile), inTiles(b, tile, 2));
                assertThat(TestRatios.solve(t, x.collect("X"), b)).isLessThan(THRESHOLD);
                x.unpersist();
            });
            assertThat(log.descriptions()).hasSize(8);
        }
    }
}
