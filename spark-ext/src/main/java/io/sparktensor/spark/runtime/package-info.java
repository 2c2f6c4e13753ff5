/**
 * How work is handed to Spark: settings, the choice of back end, actions, and the one RDD class that the library adds.
 * Internal. Touches {@code core}, {@code program} and {@code local}, and knows nothing of blocks.
 */
package io.sparktensor.spark.runtime;
