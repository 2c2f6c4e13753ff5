package io.sparktensor.jobs.cli;

import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.ConfigurationSource;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.properties.PropertiesConfigurationFactory;

/** Keeps Spark's log off the terminal. */
final class Logging {
    private Logging() {}

    /** Switches to {@code conf/log4j2.properties}, unless the JVM was given a file of its own. */
    static void silenceSpark() {
        if (System.getProperty("log4j2.configurationFile", System.getProperty("log4j.configurationFile")) == null) {
            ConfigurationSource quiet = ConfigurationSource.fromResource(
                    "io/sparktensor/jobs/cli/log4j2.properties", Logging.class.getClassLoader());
            Configurator.reconfigure(
                    new PropertiesConfigurationFactory().getConfiguration(LoggerContext.getContext(false), quiet));
        }
    }
}
