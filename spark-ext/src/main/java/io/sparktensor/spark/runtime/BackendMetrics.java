package io.sparktensor.spark.runtime;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.sparktensor.local.Metric;
import org.apache.spark.SparkEnv;
import org.apache.spark.metrics.source.Source;

/** Shows each {@link Metric} of this JVM to the sinks of Spark's metrics system. */
final class BackendMetrics implements Source {
    private static final String NAME = "sparktensor";

    private final MetricRegistry registry = new MetricRegistry();

    private BackendMetrics() {
        for (Metric metric : Metric.values()) {
            registry.register(metric.label(), (Gauge<Long>) metric::value);
        }
    }

    static synchronized void publish() {
        SparkEnv spark = SparkEnv.get();
        if (spark != null && spark.metricsSystem().getSourcesByName(NAME).isEmpty()) {
            spark.metricsSystem().registerSource(new BackendMetrics());
        }
    }

    @Override
    public String sourceName() {
        return NAME;
    }

    @Override
    public MetricRegistry metricRegistry() {
        return registry;
    }
}
