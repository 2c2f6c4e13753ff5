/**
 * What a column function does to one row, once analysis has fixed its types. Touches Spark's internal values and
 * exceptions, but no expression or plan.
 */
package io.sparktensor.spark.catalyst.function;
