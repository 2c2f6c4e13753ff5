package io.sparktensor.neighbors;

import static io.sparktensor.linalg.TestMatrices.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sparktensor.core.DType;
import io.sparktensor.core.Metric;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Matrices;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NeighborSearchTest {
    private static List<Tensor> search(Tensor queries, Tensor points, int k, Metric metric) {
        NeighborSearch search = new NeighborSearch(queries, 0, k, metric);
        long split = points.shape().size(0) / 3;
        search.scan(Matrices.rows(points, split, points.shape().size(0) - split), split);
        search.scan(Matrices.rows(points, 0, split), 0);
        return search.finish();
    }

    private static double bruteForce(double[] x, double[] y, Metric metric) {
        double product =
                IntStream.range(0, x.length).mapToDouble(i -> x[i] * y[i]).sum();
        return switch (metric) {
            case DOT -> -product;
            case COSINE -> 1 - product / Matrices.norm(x) / Matrices.norm(y);
            case EUCLIDEAN ->
                Matrices.norm(IntStream.range(0, x.length)
                        .mapToDouble(i -> x[i] - y[i])
                        .toArray());
        };
    }

    private static void assertBruteForce(Tensor queries, Tensor points, int k, Metric metric) {
        List<Tensor> found = search(queries, points, k, metric);
        List<double[]> rows = IntStream.range(0, points.shape().intSize(0))
                .mapToObj(row -> Matrices.rows(points, row, 1).toDoubleArray())
                .toList();
        for (int query = 0; query < queries.shape().size(0); query += 7) {
            double[] x = Matrices.rows(queries, query, 1).toDoubleArray();
            double[] all =
                    rows.stream().mapToDouble(y -> bruteForce(x, y, metric)).toArray();
            int[] best = IntStream.range(0, all.length)
                    .boxed()
                    .sorted(Comparator.comparingDouble(point -> all[point]))
                    .limit(k)
                    .mapToInt(Integer::intValue)
                    .toArray();
            assertThat(Matrices.rows(found.get(1), query, 1).toLongArray())
                    .containsExactly(IntStream.of(best).asLongStream().toArray());
            for (int rank = 0; rank < k; rank++) {
                assertThat(found.get(0).get(query, rank).asDouble()).isCloseTo(all[best[rank]], withinPercentage(1e-9));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void agreesWithBruteForceOverSeveralTiles(Metric metric) {
        assertBruteForce(gaussian(DType.FLOAT32, 300, 13, 1), gaussian(DType.FLOAT32, 1100, 13, 2), 9, metric);
    }

    @ParameterizedTest
    @EnumSource
    void findsWhatFloat32CannotHold(Metric metric) {
        Tensor queries = gaussian(DType.FLOAT64, 20, 5, 1);
        Tensor points = gaussian(DType.FLOAT64, 900, 5, 2);
        for (double scale : new double[] {1e-140, 1e-30, 1e30, 1e140}) {
            assertBruteForce(queries.mul(scale), points.mul(scale), 3, metric);
            // The first tile sets the units, and the others lie far outside them.
            assertBruteForce(
                    queries,
                    Matrices.stacked(List.of(
                            points.mul(scale).narrow(0, 0, metric == Metric.EUCLIDEAN ? 1 : 300), points.add(0.1))),
                    3,
                    metric);
        }
    }

    @Test
    void tellsApartWhatFloat32RoundsTogether() {
        Tensor anchors = gaussian(DType.FLOAT64, 15, 8, 1).add(1000);
        Tensor points = Matrices.stacked(IntStream.range(0, 60)
                .mapToObj(copy ->
                        anchors.add(gaussian(DType.FLOAT64, 15, 8, 2 + copy).mul(1e-8)))
                .toList());
        assertBruteForce(anchors, points, 4, Metric.EUCLIDEAN);
        assertBruteForce(anchors, points, 4, Metric.DOT);
    }

    @Test
    void aTinyAngleKeepsItsDigitsAndZerosAreAtOne() {
        Tensor points = Tensor.of(new double[][] {{-2, 0}, {0, 0}, {5, 5e-10}, {3, 0}});
        List<Tensor> found = search(Tensor.of(new double[][] {{1, 0}, {0, 0}}), points, 4, Metric.COSINE);
        assertThat(found.get(1).toLongArray()).containsExactly(3, 2, 1, 0, 0, 1, 2, 3);
        assertThat(found.get(0).toDoubleArray())
                .containsExactly(new double[] {0, 5e-21, 1, 2, 1, 1, 1, 1}, within(1e-33));
    }

    @ParameterizedTest
    @EnumSource
    void equalPointsGoByTheirNumber(Metric metric) {
        Tensor points = Tensor.zeros(DType.INT32, 700, 3).add(2);
        assertThat(search(gaussian(DType.FLOAT32, 1, 3, 1), points, 3, metric)
                        .get(1)
                        .toLongArray())
                .containsExactly(0, 1, 2);
    }
}
