package io.sparktensor.jobs.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.jobs.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyCommandTest {
    private static final String NEGATION = """
            "op": "neg", "args": [{"dtype": "float32", "shape": [3], "data": [0.1, 0.0, "Infinity"]}]""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"local", "column", "distributed"})
    void judgesWhatHasACheckAndRecordsEveryCall(String form) throws IOException {
        Files.writeString(folder.resolve("cases.jsonl"), """
                \uFEFF{"id": "right", %1$s, "check": "exact", "expect": [{"dtype": "float32", "shape": [3], "data": [-0.1, -0.0, "-Infinity"]}]}\r

                {"id": "wrong", %1$s, "check": "error", "error": "shape"}
                {"id": "unjudged", "op": "sum", "args": [{"dtype": "bool", "shape": [], "data": [true]}, [3]]}
                """.formatted(NEGATION));
        Path results = folder.resolve("results.json");

        Cli.Result result = Cli.run("verify", folder, "--form", form, "--results", results);

        assertThat(result.out().lines()).containsExactly("wrong: expected shape, got a result", "1 passed, 1 failed");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(Files.readAllLines(results))
                .hasSize(3)
                .startsWith(
                        "{\"id\":\"right\",\"outputs\":[{\"dtype\":\"float32\",\"shape\":[3],\"data\":[-0.1,-0.0,\"-Infinity\"]}]}")
                .endsWith("{\"id\":\"unjudged\",\"error\":\"dim\"}");
    }

    @Test
    void aMalformedCaseIsNamedByItsLine() throws IOException {
        Path file = Files.writeString(folder.resolve("bad.jsonl"), """
                {"id": "a", %s}
                {"id": "b", "op": "neg", "args": [{"dtype": "int8", "shape": [2], "data": [1]}]}
                """.formatted(NEGATION));
        Cli.Result result = Cli.run("verify", file, "--form", "local");
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("bad.jsonl, line 2: 1 values do not fill shape [2]");
    }

    @Test
    void aFolderWithoutCasesDoesNotPass() {
        Cli.Result result = Cli.run("verify", folder, "--form", "local");
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("holds no .jsonl file");
    }
}
