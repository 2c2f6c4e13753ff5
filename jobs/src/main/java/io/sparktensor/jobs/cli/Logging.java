package io.sparktensor.jobs.cli;

import java.net.URI;
import java.net.URL;
import java.util.Objects;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.spark.SparkConf;

/** Keeps Spark's log off the terminal. */
final class Logging {
    private Logging() {}

    /** Switches to {@code conf/log4j2.properties}, unless the JVM was given a file of its own. */
    static void silenceSpark() {
        if (System.getProperty("log4j2.configurationFile", System.getProperty("log4j.configurationFile")) == null) {
            // Spark would put its own defaults back when it first logs, so let it do that now, silently.
            new SparkConf(false).initializeLogIfNecessary(false, true);
            URL quiet = Objects.requireNonNull(Logging.class.getResource("log4j2.properties"));
            LoggerContext.getContext(false).setConfigLocation(URI.create(quiet.toString()));
        }
    }
}
