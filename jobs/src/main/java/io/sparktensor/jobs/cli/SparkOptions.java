package io.sparktensor.jobs.cli;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say where and how Spark runs a command. */
public final class SparkOptions {
    enum Backend {
        AUTO,
        CPU,
        GPU,
        MIXED
    }

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init")
    CommandSpec command;

    @Option(names = "--master", paramLabel = "URL", description = "Spark's master. Default: local[*].")
    @Nullable
    String master;

    @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark or spark.tensor.* setting.")
    Map<String, String> conf = new LinkedHashMap<>();

    @Option(names = "--properties-file", paramLabel = "FILE", description = "Settings from a file, as in conf/.")
    @Nullable
    Path propertiesFile;

    @Option(names = "--backend", paramLabel = "auto|cpu|gpu|mixed", description = "Where kernels run. Default: auto.")
    @Nullable
    Backend backend;

    @Option(names = "--verbose", description = "Show Spark's log, and the stack trace of a failure.")
    boolean verbose;

    public boolean verbose() {
        return verbose;
    }

    public Optional<Path> propertiesFile() {
        return Optional.ofNullable(propertiesFile);
    }

    /** Returns the settings of the properties file, overridden by those of the command line. */
    public Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        propertiesFile().ifPresent(file -> settings.putAll(load(file)));
        settings.putAll(commandLineSettings());
        return settings;
    }

    public Map<String, String> commandLineSettings() {
        Map<String, String> settings = new LinkedHashMap<>(conf);
        if (master != null) {
            settings.put("spark.master", master);
        }
        if (backend != null) {
            settings.put("spark.tensor.backend", backend.name().toLowerCase(Locale.ROOT));
        }
        return settings;
    }

    public ParameterException wrongCall(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    void validate() {
        if (master != null && !new Master(master).isValid()) {
            throw wrongCall("--master " + master
                    + " is none of local[N], local-cluster[N,CORES,MB], spark://HOST:PORT, yarn and k8s://URL");
        }
        for (String key : conf.keySet()) {
            if (!key.startsWith("spark.")) {
                throw wrongCall("--conf " + key + " is no setting: their names start with 'spark.'");
            }
        }
        if (propertiesFile != null && !Files.isRegularFile(propertiesFile)) {
            throw wrongCall("--properties-file " + propertiesFile + ": no such file");
        }
    }

    /** Reads a file of settings as spark-submit does. */
    public static Map<String, String> load(Path file) {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file, e);
        }
        Map<String, String> settings = new TreeMap<>();
        properties.forEach(
                (key, value) -> settings.put(key.toString(), value.toString().strip()));
        return settings;
    }
}
