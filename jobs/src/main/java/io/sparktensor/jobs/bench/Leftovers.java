package io.sparktensor.jobs.bench;

import java.util.Set;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import scala.jdk.javaapi.CollectionConverters;

/** The caches and shuffle outputs that an application gains from now on. No run may profit from those of another. */
final class Leftovers {
    private final JavaSparkContext context;
    private final Set<Integer> earlierCaches;
    private final Set<Object> earlierShuffles;

    Leftovers(SparkContext context) {
        this.context = JavaSparkContext.fromSparkContext(context);
        this.earlierCaches = Set.copyOf(this.context.getPersistentRDDs().keySet());
        this.earlierShuffles = shuffles();
    }

    void remove() {
        context.getPersistentRDDs().forEach((id, cached) -> {
            if (!earlierCaches.contains(id)) {
                cached.unpersist(true);
            }
        });
        for (Object shuffle : shuffles()) {
            if (!earlierShuffles.contains(shuffle) && context.sc().cleaner().isDefined()) {
                context.sc().cleaner().get().doCleanupShuffle((Integer) shuffle, true);
            }
        }
    }

    private Set<Object> shuffles() {
        MapOutputTrackerMaster outputs = (MapOutputTrackerMaster) context.env().mapOutputTracker();
        return Set.copyOf(CollectionConverters.asJava(outputs.shuffleStatuses().keySet()));
    }
}
