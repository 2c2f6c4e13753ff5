package io.sparktensor.jobs.bench;

import io.sparktensor.core.DType;
import io.sparktensor.jobs.cli.BlockOption;
import io.sparktensor.jobs.cli.Job;
import io.sparktensor.jobs.cli.TextFiles;
import io.sparktensor.spark.Tensors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times the workloads on this library and, in the same run, on its peers. */
@Command(name = "bench", description = "Time workloads on this cluster, and beside PyTorch, Dask and MLlib.")
public final class BenchCommand extends Job {
    private static final double MAX_SCALE = 1e6;
    private static final String REPORT = "/report.html";
    private static final String RESULTS = "/results.jsonl";

    @Parameters(
            paramLabel = "WORKLOAD",
            completionCandidates = Names.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: those up to gather.")
    List<String> names = new ArrayList<>();

    @Option(names = "--peers", description = "Also time the peers that are installed.")
    boolean peers;

    @Option(
            names = "--peer",
            paramLabel = "NAME",
            split = ",",
            description = "Also time these peers alone, such as pytorch,dask.")
    Set<String> peerNames = new TreeSet<>();

    @Option(names = "--json", description = "Print one JSON object a line.")
    boolean json;

    @Option(
            names = "--runs",
            paramLabel = "N",
            converter = BlockOption.Positive.class,
            description = "Timed runs. Default: 5.")
    int runs = 5;

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            converter = BlockOption.Positive.class,
            description = "How long each system runs untimed. Default: ten runs, or at most 4 seconds.")
    @Nullable
    Integer warmUpSeconds;

    @Option(names = "--scale", paramLabel = "X", description = "Multiply each input's number of elements by X.")
    double scale = 1;

    @Option(
            names = "--width",
            paramLabel = "N",
            converter = BlockOption.Positive.class,
            description = "Columns of the tall inputs; they keep their number of elements.")
    @Nullable
    Integer width;

    @Option(names = "--dtype", paramLabel = "float32|float64", description = "Default: each workload's own.")
    @Nullable
    DType dtype;

    @Mixin
    BlockOption block = new BlockOption();

    @Option(
            names = "--scaling",
            paramLabel = "strong|weak",
            split = ",",
            description = "Repeat on fewer cores, with the same problem or one as much smaller.")
    SortedSet<Scaling> scalings = new TreeSet<>();

    @Option(
            names = "--cores",
            paramLabel = "N",
            split = ",",
            converter = BlockOption.Positive.class,
            description = "The points of --scaling. Default: all cores, and three halvings.")
    SortedSet<Integer> coreCounts = new TreeSet<>();

    @Option(
            names = "--python",
            paramLabel = "FILE",
            description = "The peers' Python. Default: $PYSPARK_PYTHON, or python3.")
    String python = System.getenv().getOrDefault("PYSPARK_PYTHON", "python3");

    @Option(names = "--out", paramLabel = "DIR", description = "Write report.html, with plots, and results.jsonl.")
    @Nullable
    String folder;

    @Option(names = "--overwrite", description = "Replace an earlier report.")
    boolean overwrite;

    private final List<Comparison> comparisons = new ArrayList<>();
    private boolean peerFailed;

    @Override
    protected void validate() {
        if (!(scale > 0 && scale <= MAX_SCALE)) {
            throw wrongCall("--scale must be above 0 and at most 1000000, not " + scale);
        }
        if (dtype != null && !dtype.isFloating()) {
            throw wrongCall("--dtype is float32 or float64, not " + dtype);
        }
        if (named().stream().anyMatch(Workload::isSquare) && width != null) {
            throw wrongCall("--width is for tall inputs; --scale sets the size of a square one");
        }
        for (String peer : peerNames) {
            if (!Peers.NAMES.contains(peer)) {
                throw wrongCall("the peer '" + peer + "' is none of " + Peers.NAMES);
            }
        }
        if (scalings.isEmpty() && !coreCounts.isEmpty()) {
            throw wrongCall("--cores needs --scaling strong or weak");
        }
    }

    @Override
    protected boolean usesColumnFunctions() {
        return workloads().contains(Workload.COLUMN) || workloads().contains(Workload.PCA_STAGE);
    }

    @Override
    protected Map<String, String> defaultSettings() {
        return CostMeter.SETTINGS;
    }

    @Override
    protected Optional<String> outputFolder() {
        return Optional.ofNullable(folder);
    }

    @Override
    protected int run() throws IOException, InterruptedException {
        TextFiles files = textFiles();
        if (folder != null) {
            files.checkWritable(folder + REPORT, overwrite);
            files.checkWritable(folder + RESULTS, overwrite);
        }
        String setting = setting();
        if (!json) {
            out().println(setting);
            out().println(TextReport.HEADING);
        }
        if (scalings.isEmpty()) {
            measure(arena(), null, scale);
        } else {
            SortedSet<Integer> points = coreCounts.isEmpty() ? halvings(cores()) : coreCounts;
            for (int point : points) {
                restartOn(point);
                Arena arena = arena();
                for (Scaling scaling : scalings) {
                    measure(arena, scaling, scale * scaling.share(point, points.last()));
                }
            }
        }
        if (folder != null) {
            files.write(
                    folder + RESULTS,
                    comparisons.stream()
                            .flatMap(each -> each.json().stream())
                            .map(line -> line + "\n")
                            .collect(Collectors.joining()));
            files.write(folder + REPORT, HtmlReport.render(setting, comparisons));
            err().println("wrote " + folder + REPORT);
        }
        return peerFailed ? 1 : 0;
    }

    private List<Workload> workloads() {
        return (names.isEmpty() ? Workload.USUAL : named())
                .stream()
                        .filter(workload -> width == null || !workload.isSquare())
                        .distinct()
                        .toList();
    }

    private void measure(Arena arena, @Nullable Scaling scaling, double size) throws InterruptedException {
        for (Workload workload : workloads()) {
            Problem problem = Problem.scaled(
                    workload,
                    size,
                    Objects.requireNonNullElse(width, workload.columns),
                    Objects.requireNonNullElse(dtype, workload.dtype));
            Comparison comparison = arena.compare(problem, scaling);
            (json ? comparison.json() : TextReport.lines(comparison)).forEach(out()::println);
            comparisons.add(comparison);
        }
        peerFailed |= arena.peerFailed();
    }

    private Arena arena() {
        WarmUp warmUp = warmUpSeconds == null ? WarmUp.USUAL : WarmUp.lasting(warmUpSeconds);
        Peers chosen = new Peers(peers && peerNames.isEmpty() ? Set.copyOf(Peers.NAMES) : peerNames, python);
        return new Arena(
                spark(), cores(), new Stopwatch(spark().sparkContext(), warmUp, runs), block.sizes(), chosen, err());
    }

    private static SortedSet<Integer> halvings(int cores) {
        return IntStream.iterate(cores, count -> count > 0, count -> count / 2)
                .limit(4)
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private String setting() {
        return "Spark %s on %s, Java %s, %s; median of %d runs"
                .formatted(
                        spark().version(),
                        spark().sparkContext().master(),
                        Runtime.version().feature(),
                        Tensors.environment().get("blas"),
                        runs);
    }

    private List<Workload> named() {
        return names.stream()
                .map(name -> Stream.of(Workload.values())
                        .filter(workload -> workload.toString().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(
                                () -> wrongCall("'" + name + "' is none of " + Arrays.toString(Workload.values()))))
                .toList();
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Workload.values()).map(Workload::toString).iterator();
        }
    }
}
