/**
 * The {@link io.sparktensor.program.Engine} for distributed tensors, which plans RDDs: one class for each way in which
 * data must move, all built on {@link io.sparktensor.spark.distributed.Pass}. Internal. Touches {@code core}, {@code
 * program}, {@code cpu}, {@code local}, {@code arrow}, {@code spark.block} and {@code spark.runtime}.
 */
package io.sparktensor.spark.distributed;
