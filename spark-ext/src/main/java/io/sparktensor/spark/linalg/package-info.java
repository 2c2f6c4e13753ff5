/**
 * Dense linear algebra on one matrix that is cut into blocks, one file for each algorithm. The iterative ones are
 * written on {@link io.sparktensor.spark.tile.TileRun}. May use {@code spark.block}, {@code spark.runtime}, {@code
 * spark.distributed} and arrow-bridge. No matrix passes through the driver: at most a few vectors do.
 */
package io.sparktensor.spark.linalg;
