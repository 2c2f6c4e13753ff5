package io.sparktensor.spark.runtime;

import io.sparktensor.core.TensorException.Kind;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What the library asks of a Spark session. */
public final class Sessions {
    private Sessions() {}

    /** Returns the session's context, which a Spark Connect session does not have. */
    public static JavaSparkContext context(SparkSession spark) {
        if (!(spark instanceof org.apache.spark.sql.classic.SparkSession)) {
            throw Kind.UNSUPPORTED.error("distributed tensors need RDDs, which Spark Connect does not offer; use a"
                    + " classic session (spark.api.mode=classic), or the tensor_* column functions");
        }
        return JavaSparkContext.fromSparkContext(spark.sparkContext());
    }

    /** Returns about how many bytes of heap there are for each task that runs at one time, the cache included. */
    public static long heapPerCore(SparkSession spark) {
        SparkContext context = context(spark).sc();
        long total = context.isLocal() ? Runtime.getRuntime().maxMemory() : SparkInternals.executorHeap(context);
        return total / context.defaultParallelism();
    }

    /**
     * Tells whether all tasks run in this JVM and so many bytes fit its cache with room to spare. Any task can then
     * read any cached block without a copy.
     */
    public static boolean sharesMemory(SparkSession spark, long bytes) {
        return context(spark).isLocal()
                && Settings.of(spark).directReads()
                && bytes <= SparkInternals.storageMemory() / 2;
    }
}
