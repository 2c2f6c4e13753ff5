package io.sparktensor.spark;

import io.sparktensor.spark.runtime.Settings;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

final class SolverSessions {
    private SolverSessions() {}

    /** Returns the session with the distributed algorithms forced, however small the problem. */
    static SparkSession forced(SparkSession spark) {
        spark.conf().set(Settings.SINGLE_TASK_BYTES, "0");
        return spark;
    }

    /** Drops every cached block and shuffle output of a local session, as the loss of all executors would. */
    static void loseEverything(SparkSession spark) {
        CollectionConverters.asJava(spark.sparkContext().getPersistentRDDs())
                .keySet()
                .forEach(id -> SparkEnv.get().blockManager().removeRdd((Integer) id));
        ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker()).removeOutputsOnExecutor("driver");
    }
}
