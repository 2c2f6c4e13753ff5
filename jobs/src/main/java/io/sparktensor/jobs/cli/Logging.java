package io.sparktensor.jobs.cli;

import java.net.URI;
import java.net.URL;
import java.util.Objects;
import org.apache.logging.log4j.core.LoggerContext;

/** Keeps Spark's log off the terminal. */
final class Logging {
    private Logging() {}

    /** Switches to {@code conf/log4j2.properties}, unless the JVM was given a file of its own. */
    static void silenceSpark() {
        if (System.getProperty("log4j2.configurationFile", System.getProperty("log4j.configurationFile")) == null) {
            URL quiet = Objects.requireNonNull(Logging.class.getResource("log4j2.properties"));
            LoggerContext.getContext(false).setConfigLocation(URI.create(quiet.toString()));
        }
    }
}
