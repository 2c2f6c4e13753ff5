/**
 * The running states of the aggregates across rows. Touches local tensors, LAPACK, and of Spark only the rows that hold
 * sort keys.
 */
package io.sparktensor.spark.catalyst.aggregate;
