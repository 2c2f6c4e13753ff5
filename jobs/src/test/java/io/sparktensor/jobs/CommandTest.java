package io.sparktensor.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorWriter;
import io.sparktensor.spark.Tensors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of the commands share: a folder, and a command line in which {@code @} stands for it. */
abstract class CommandTest {
    static final Path ROOT = Path.of(System.getProperty("project.root"));
    static final Path DIGITS = ROOT.resolve("jobs/examples/digits.csv");

    @TempDir
    Path folder;

    SparkSession spark() {
        return Cli.spark();
    }

    final Cli.Result run(String line, Object... more) {
        Stream<Object> words = Stream.of(line.split(" ")).map(word -> word.replace("@", folder + "/"));
        spark();
        return Cli.runOnCurrentApplication(Stream.concat(words, Stream.of(more)).toArray());
    }

    /** Runs a command that must succeed, and returns what it printed. */
    final String printed(String line, Object... more) {
        Cli.Result result = run(line, more);
        assertThat(result.exitCode()).as(result.err()).isZero();
        return result.out();
    }

    /** Writes a text file, with {@code |} between its lines. */
    final void text(String name, String lines) {
        try {
            Files.writeString(folder.resolve(name), lines.replace('|', '\n') + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final void save(String name, Tensor tensor) {
        TensorWriter.on(spark())
                .write(Tensors.distribute(spark(), tensor), folder.resolve(name).toString());
    }

    final Tensor load(String name) {
        return Tensors.read(spark(), folder.resolve(name).toString()).collect();
    }

    final void assertHolds(String name, double... values) {
        assertThat(load(name).toDoubleArray()).containsExactly(values, within(1e-12));
    }

    final List<String> filesIn(String name) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve(name))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> !file.startsWith("."))
                    .toList();
        }
    }

    /** Returns the number that a summary gives for a fact. */
    static double fact(String summary, String name) {
        Matcher line =
                Pattern.compile("(?m)^" + Pattern.quote(name) + ": +(\\S+)$").matcher(summary);
        assertThat(line.find()).as("%s in %s", name, summary).isTrue();
        return Double.parseDouble(line.group(1));
    }
}
