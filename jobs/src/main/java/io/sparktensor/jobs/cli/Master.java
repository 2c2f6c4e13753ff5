package io.sparktensor.jobs.cli;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a master URL says about where a job runs. */
public record Master(String url) {
    private static final Pattern ONE_JVM = Pattern.compile("local(\\[(0*[1-9]\\d*|\\*)(\\s*,\\s*\\d+)?])?");
    private static final Pattern LOCAL_CLUSTER =
            Pattern.compile("local-cluster\\[\\s*([1-9]\\d{0,3})\\s*,\\s*([1-9]\\d{0,3})\\s*,\\s*(\\d+)\\s*]");

    public boolean isOneJvm() {
        return ONE_JVM.matcher(url).matches();
    }

    public boolean isOnThisMachine() {
        return isOneJvm() || workerMemory().isPresent();
    }

    /** Tells whether the master's support is missing from the Spark jars that this project resolves. */
    public boolean needsDistribution() {
        return url.equals("yarn") || url.startsWith("k8s:");
    }

    boolean isValid() {
        return isOnThisMachine() || needsDistribution() || url.startsWith("spark://");
    }

    /** Returns the memory of each worker of a {@code local-cluster}. */
    Optional<String> workerMemory() {
        Matcher matcher = LOCAL_CLUSTER.matcher(url);
        return matcher.matches() ? Optional.of(matcher.group(3) + "m") : Optional.empty();
    }

    /** Returns the cores of all workers of a {@code local-cluster}. */
    Optional<Integer> workerCores() {
        Matcher matcher = LOCAL_CLUSTER.matcher(url);
        return matcher.matches()
                ? Optional.of(Integer.parseInt(matcher.group(1)) * Integer.parseInt(matcher.group(2)))
                : Optional.empty();
    }
}
