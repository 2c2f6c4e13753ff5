package io.sparktensor.jobs;

import io.sparktensor.spark.TestSessions;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Runs the command in this JVM, on one Spark application that all tests share. */
public final class Cli {
    /** What a call printed, and how it ended. */
    public record Result(int exitCode, String out, String err) {}

    private Cli() {}

    /** Returns a session of the shared application, which commands find as the default one. */
    public static SparkSession spark() {
        return TestSessions.local();
    }

    /** Runs a command; each argument, such as a path, is passed as its text. */
    public static Result run(Object... arguments) {
        spark();
        return runOnCurrentApplication(arguments);
    }

    static Result runOnCurrentApplication(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
        int exitCode = Main.commandLine(words)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(words);
        return new Result(exitCode, out.toString(), err.toString());
    }
}
