package io.sparktensor.jobs.cli;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.status.api.v1.ExecutorSummary;

/** The number of cores of an application, which each cluster manager is asked for in its own way. */
final class Cores {
    private Cores() {}

    /** Spark's default parallelism will not do: it is at least 2 on a cluster, and users set it. */
    static int of(SparkContext context) {
        JavaSparkContext.fromSparkContext(context).parallelize(List.of(0), 1).count(); // waits for the executors
        int slots = asJava(context.statusStore().executorList(true)).stream()
                .mapToInt(ExecutorSummary::maxTasks)
                .sum();
        return Math.max(1, slots);
    }

    static void request(SparkConf conf, int cores) {
        Master master = new Master(conf.get("spark.master"));
        conf.set("spark.dynamicAllocation.enabled", "false");
        if (master.isOneJvm()) {
            conf.setMaster("local[" + cores + "]");
        } else if (master.needsDistribution()) {
            conf.set(
                    "spark.executor.instances",
                    String.valueOf(Math.max(1, cores / conf.getInt("spark.executor.cores", 1))));
        } else {
            conf.set("spark.cores.max", String.valueOf(cores));
        }
    }
}
