package io.sparktensor.jobs;

import io.sparktensor.jobs.cli.Job;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/**
 * The step of {@code bin/spark-tensor} before Spark starts. It checks the call, and tells the script what to do in
 * words that each end with NUL: either {@code --print} and a text, or where a missing GPU jar is needed, environment variables, {@code --} and the
 * arguments for {@code spark-submit}.
 */
public final class Launcher {
    private Launcher() {}

    /** Takes the root of the checkout or release, then the user's arguments. */
    public static void main(String[] rootAndArguments) throws IOException {
        Path root = Path.of(rootAndArguments[0]);
        String[] arguments = Arrays.copyOfRange(rootAndArguments, 1, rootAndArguments.length);
        List<String> words = new ArrayList<>();
        StringWriter help = new StringWriter();
        CommandLine commandLine = Main.commandLine(arguments).setOut(new PrintWriter(help));
        commandLine.setExecutionStrategy(parsed -> {
            if (CommandLine.printHelpIfRequested(parsed)) {
                words.addAll(List.of("--print", help.toString()));
            } else {
                Submission submission = new Submission(root, checkedJob(parsed).sparkOptions(), System.getenv());
                words.add(submission.missingGpuJar());
                submission.environment().forEach((name, value) -> words.add(name + "=" + value));
                words.add("--");
                words.addAll(submission.arguments());
                words.addAll(List.of(arguments));
            }
            return 0;
        });
        int exitCode = commandLine.execute(arguments);
        for (String word : words) {
            System.out.write((word + "\0").getBytes(System.getProperty("native.encoding")));
        }
        System.out.flush();
        System.exit(exitCode);
    }

    private static Job checkedJob(ParseResult parsed) {
        if (!parsed.hasSubcommand()) {
            throw new CommandLine.ParameterException(parsed.commandSpec().commandLine(), "Missing required subcommand");
        }
        Job job = (Job) parsed.subcommand().commandSpec().userObject();
        job.checkCall();
        return job;
    }
}
