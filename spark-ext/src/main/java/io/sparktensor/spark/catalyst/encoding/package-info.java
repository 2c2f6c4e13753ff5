/**
 * Tensors as SQL values: which types hold one, and how Spark's internal rows and arrays are read and written in bulk.
 * Touches Catalyst's data classes, but no expression or plan, and of this project only {@code core} and {@code ops}.
 */
package io.sparktensor.spark.catalyst.encoding;
