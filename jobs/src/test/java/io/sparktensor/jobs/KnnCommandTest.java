package io.sparktensor.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.spark.Tensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KnnCommandTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void keysNameTheNeighborsOnTheTerminalAndInATable() throws IOException {
        Path queries = file("queries.csv", "id,x,y\nhome,9,4\n");
        Path points = file("points.csv", "id,x,y\nshop,4,4\npark,0,1\nbank,9,0\n");
        Cli.Result shown = Cli.run("knn", queries, points, "--key", "id", "--k", 2);
        assertThat(shown.out())
                .containsPattern("home +1 +bank +4.0\\s+home +2 +shop +5.0")
                .doesNotContain("park");

        Object[] call = {"knn", queries, points, "--key", "id", "--metric", "dot", "--out", folder.resolve("out")};
        assertThat(Cli.run(call).exitCode()).isZero();
        assertThat(Cli.spark()
                        .read()
                        .parquet(folder + "/out/neighbors.parquet")
                        .orderBy("rank")
                        .collectAsList())
                .map(row -> row.mkString(" "))
                .containsExactly("home 1 bank 81.0", "home 2 shop 52.0", "home 3 park 4.0");
        assertThat(Tensors.read(Cli.spark(), folder + "/out/distances.npy")
                        .collect()
                        .toDoubleArray())
                .containsExactly(81, 52, 4);
        assertThat(Cli.run(call).err()).contains("--overwrite");

        Cli.Result again =
                Cli.run("knn", queries, points, "--key", "id", "--k", 1, "--out", folder.resolve("out"), "--overwrite");
        assertThat(again.exitCode()).as(again.err()).isZero();
        assertThat(Cli.spark().read().parquet(folder + "/out/neighbors.parquet").count())
                .isOne();
        assertThat(folder.resolve("out").toFile().list())
                .containsExactlyInAnyOrder(
                        ".spark-tensor-runs.json", "indices.npy", "distances.npy", "neighbors.parquet");
    }

    @Test
    void queriesAndPointsDropTheirOwnRows() throws IOException {
        Cli.Result result =
                Cli.run("knn", file("q.csv", "x,y\n0,0\n"), file("p.csv", "x,y\n3,4\n1,NA\n"), "--drop-missing");
        assertThat(result.out()).as(result.err()).containsPattern("0 +1 +0 +5.0");
    }

    @Test
    void badInputNamesItsFileAndLeavesNothing() throws IOException {
        Path points = file("points.csv", "1,2\n3,inf\n");
        Cli.Result result = Cli.run("knn", file("queries.csv", "0,0\n1,1\n"), points, "--out", folder.resolve("out"));
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("points.csv", "points has Infinity at [1, 1]");
        assertThat(folder.resolve("out")).doesNotExist();
    }
}
