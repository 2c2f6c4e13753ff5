package io.sparktensor.spark.catalyst;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import io.sparktensor.spark.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the SQL of the guide and the example. The comment lines right after a statement are its rows, or its error. */
class ScriptsTest {
    private static final Path ROOT = Path.of(System.getProperty("project.root"));
    private static final Pattern STATEMENT = Pattern.compile("(?s)(.+?);\\n((?:-- [^\\n]*\\n)*)");

    @Test
    void theGuideIsRight(@TempDir Path folder) throws IOException {
        Path weights = folder.resolve("weights.npy");
        TensorWriter.on(TestSessions.local())
                .write(
                        Tensors.distribute(TestSessions.local(), Tensor.of(new float[] {1, 0, 0, 1, 1, 1}, 3, 2)),
                        weights.toString());
        String sql = Pattern.compile("(?s)```sql\\n(.*?)```")
                .matcher(Files.readString(ROOT.resolve("docs/column-functions.md")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining("\n"));
        assertThat(run(sql.replace("weights.npy", weights.toString())))
                .isEqualTo(sql.lines().filter(line -> line.startsWith("SELECT")).count())
                .isPositive();
    }

    @Test
    void theExampleIsRight() throws IOException {
        assertThat(run(Files.readString(ROOT.resolve("jobs/examples/regression-and-loss.sql"))))
                .isEqualTo(2);
    }

    /** Returns how many statements had something to compare. */
    private static long run(String script) {
        SparkSession spark = TestSessions.local();
        int compared = 0;
        for (MatchResult statement : STATEMENT.matcher(script).results().toList()) {
            String sql = statement.group(1);
            List<String> expected = statement
                    .group(2)
                    .lines()
                    .map(line -> line.substring("-- ".length()))
                    .toList();
            if (expected.isEmpty()) {
                spark.sql(sql);
                continue;
            }
            if (expected.get(0).startsWith("error: ")) {
                assertThat("error: "
                                + Queries.error(() -> spark.sql(sql).collectAsList())
                                        .getMessage())
                        .isEqualTo(String.join(" ", expected));
            } else {
                assertThat(Queries.lines(spark, sql)).as(sql).isEqualTo(expected);
            }
            compared++;
        }
        return compared;
    }
}
