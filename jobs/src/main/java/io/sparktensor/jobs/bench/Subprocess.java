package io.sparktensor.jobs.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** Runs a contender in a process of its own, whose last line is its answer in JSON. */
final class Subprocess {
    /** Says that the program is not there. */
    static final class NotStarted extends IOException {
        private static final long serialVersionUID = 1;

        NotStarted(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private Subprocess() {}

    static JsonNode ask(ProcessBuilder builder) throws IOException, InterruptedException {
        Path log = Files.createTempFile("spark-tensor-bench", ".log");
        try {
            Process process = start(builder.redirectError(log.toFile()));
            Thread stopper = new Thread(process::destroy);
            Runtime.getRuntime().addShutdownHook(stopper);
            List<String> answer = IOUtils.readLines(process.getInputStream(), UTF_8);
            int exitCode = process.waitFor();
            Runtime.getRuntime().removeShutdownHook(stopper);
            if (exitCode != 0 || answer.isEmpty()) {
                List<String> lines = IOUtils.readLines(new String(Files.readAllBytes(log), UTF_8));
                throw new IOException(lines.isEmpty() ? "exit code " + exitCode : lines.get(lines.size() - 1));
            }
            return new ObjectMapper().readTree(answer.get(answer.size() - 1));
        } finally {
            Files.delete(log);
        }
    }

    private static Process start(ProcessBuilder builder) throws NotStarted {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new NotStarted(e);
        }
    }
}
