/** A tensor as a column of a DataFrame, with one row for each position of its first axis, and back. */
package io.sparktensor.spark.io.table;
