/**
 * Lowers a call once and repeats its steps for further rows, because lowering costs more than a short row's arithmetic.
 * Touches the local engine and the size limit of a value, and nothing of Spark.
 */
package io.sparktensor.spark.catalyst.replay;
