package io.sparktensor.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on public data with known answers. */
class ReferenceDataTest extends CommandTest {
    private static final String DISTRIBUTED = " --conf spark.tensor.singleTaskBytes=0 --block ";

    private static Path data(String name) {
        Path file = ROOT.resolve("../shared/data/" + name).normalize();
        assumeTrue(Files.exists(file));
        return file;
    }

    @Test
    void digits() {
        assertThat(printed("svd --columns 0-63 --center --k 3" + DISTRIBUTED + 500, DIGITS))
                .contains("567.0065665", "504.63059421", "0.14890594");
    }

    @ParameterizedTest
    @CsvSource({"Norris, 11", "Longley, 9.5"})
    void nist(String name, double digits) throws IOException {
        printed("lstsq --target y --intercept --out @out" + DISTRIBUTED + 7, data("nist/" + name + ".csv"));
        JsonNode certified = new ObjectMapper()
                .readTree(data("nist/" + name + ".json").toFile())
                .get("coefficients");
        double[] x = load("out/X.npy").toDoubleArray();
        assertThat(x).hasSize(certified.size());
        for (int i = 0; i < x.length; i++) {
            assertThat(x[i]).isCloseTo(certified.get(i).asDouble(), withinPercentage(100 * Math.pow(10, -digits)));
        }
    }

    @Test
    void aGeneratedPlaneFarFromTheOrigin() {
        text(
                "plane.csv",
                IntStream.range(0, 16)
                        .mapToObj(i -> (1947 + i) + "," + i * i % 7 + "," + (5 + 3 * (1947 + i) - 2 * (i * i % 7)))
                        .collect(Collectors.joining("|", "year,x,y|", "")));
        printed("lstsq @plane.csv --target y --intercept --out @out" + DISTRIBUTED + 7);
        assertThat(load("out/X.npy").toDoubleArray()).containsExactly(new double[] {5, 3, -2}, within(1e-9));
    }

    @Test
    void illc1033() {
        String summary = printed(
                "lstsq --out @out" + DISTRIBUTED + 400, data("mtx/illc1033.mtx"), data("mtx/illc1033_rhs1.mtx"));
        assertThat(fact(summary, "residual norm")).isCloseTo(0.7521578687, within(1e-9));
        assertThat(load("out/X.npy").norm().get().asDouble()).isCloseTo(10302.3152, within(1e-4));
    }

    @Test
    void bus494() {
        String summary = printed("cholesky --check" + DISTRIBUTED + 200, data("mtx/494_bus.mtx"));
        assertThat(fact(summary, "log det")).isCloseTo(1628.406033, within(1e-6));
        assertThat(fact(summary, "residual")).isLessThan(1e-14);
    }

    @Test
    void whereAndGather() throws IOException {
        printed("eval sum(where(a>8,gather(a,1,a),0)) --out @out" + DISTRIBUTED + "700,40", "a=" + DIGITS);
        long want = 0;
        for (String line : Files.readAllLines(DIGITS)) {
            int[] row = Stream.of(line.split(",")).mapToInt(Integer::parseInt).toArray();
            for (int value : row) {
                want += value > 8 ? row[value] : 0;
            }
        }
        assertThat(load("out/result.npy").get().asLong()).isEqualTo(want);
    }
}
