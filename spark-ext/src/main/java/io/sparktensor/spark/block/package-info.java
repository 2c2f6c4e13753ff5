/**
 * A tensor as an RDD of blocks: how it is cut ({@link io.sparktensor.spark.block.Grid}), where the blocks lie ({@link
 * io.sparktensor.spark.block.Placement}), how they travel, and how they are cut anew. Internal. Touches {@code core},
 * {@code program}, {@code arrow} and {@code spark.runtime}.
 */
package io.sparktensor.spark.block;
