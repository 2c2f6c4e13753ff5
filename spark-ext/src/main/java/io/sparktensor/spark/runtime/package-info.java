/**
 * How work is handed to Spark: settings, the choice of back end, actions, the one owner of caches ({@link
 * io.sparktensor.spark.runtime.Holdings}) and the one door to Spark's private API ({@link
 * io.sparktensor.spark.runtime.SparkInternals}). Touches {@code core}, {@code program} and {@code local}, and knows
 * nothing of blocks.
 */
package io.sparktensor.spark.runtime;
