package io.sparktensor.jobs.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A peer that {@code peers.py} runs on the driver's machine, in a process of its own. */
record PythonPeer(String system, String device, Set<Workload> workloads, String python, int threads)
        implements Contender {

    static List<Contender> all(String python, int threads, boolean gpu) {
        Set<Workload> dask = EnumSet.copyOf(Workload.USUAL);
        dask.remove(Workload.COLUMN);
        List<Contender> peers = new ArrayList<>();
        if (gpu) {
            peers.add(new PythonPeer("pytorch", "cuda", Workload.WITH_PYTORCH, python, threads));
        }
        peers.add(new PythonPeer("pytorch", "cpu", Workload.WITH_PYTORCH, python, threads));
        peers.add(new PythonPeer("dask", "cpu", dask, python, threads));
        peers.add(new PythonPeer("pandas-udf", "cpu", Set.of(Workload.COLUMN), python, threads));
        return peers;
    }

    @Override
    public String name() {
        return device.equals("cpu") ? system : system + "-" + device;
    }

    @Override
    public boolean runs(Problem problem) {
        return workloads.contains(problem.workload());
    }

    @Override
    public Timing time(Problem problem, Stopwatch stopwatch) throws Missing, IOException, InterruptedException {
        JsonNode answer = new ObjectMapper().readTree(ask(problem, stopwatch));
        if (answer.has("missing")) {
            throw new Missing(python + " has no " + answer.get("missing").asText() + "; --python picks another");
        }
        List<Double> seconds = new ArrayList<>();
        answer.get("runs").forEach(run -> seconds.add(run.asDouble()));
        return new Timing(
                seconds,
                answer.get("error").asDouble(),
                answer.has("peak")
                        ? Map.of(Timing.PEAK_MEMORY_BYTES, answer.get("peak").asLong())
                        : Map.of(),
                answer.get("note").asText());
    }

    private String ask(Problem problem, Stopwatch stopwatch) throws Missing, IOException, InterruptedException {
        Path log = Files.createTempFile("spark-tensor-peer", ".log");
        String script = HtmlReport.resource("peers.py");
        ProcessBuilder builder = new ProcessBuilder(Stream.of(
                                python,
                                "-c",
                                script,
                                system,
                                problem.workload(),
                                problem.rows(),
                                problem.columns(),
                                stopwatch.runs(),
                                threads,
                                device,
                                problem.dtype(),
                                stopwatch.warmUp().runs(),
                                stopwatch.warmUp().seconds())
                        .map(String::valueOf)
                        .toList())
                .redirectError(log.toFile());
        // PySpark must start the Spark that it came with.
        builder.environment().keySet().removeAll(Set.of("SPARK_HOME", "SPARK_DIST_CLASSPATH", "SPARK_CONF_DIR"));
        try {
            Process process = start(builder);
            String answer = IOUtils.toString(process.getInputStream(), UTF_8);
            if (process.waitFor() != 0) {
                List<String> lines = IOUtils.readLines(new String(Files.readAllBytes(log), UTF_8));
                throw new IOException(
                        lines.isEmpty() ? "exit code " + process.exitValue() : lines.get(lines.size() - 1));
            }
            return answer;
        } finally {
            Files.delete(log);
        }
    }

    private Process start(ProcessBuilder builder) throws Missing {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new Missing("there is no " + python + "; --python picks another");
        }
    }
}
