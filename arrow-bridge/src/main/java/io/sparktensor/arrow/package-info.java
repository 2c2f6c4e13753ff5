/**
 * Tensors as Arrow data: the canonical types {@code arrow.fixed_shape_tensor} and {@code arrow.variable_shape_tensor},
 * vectors and record batches of them, and IPC streams. It needs no Spark, and touches Arrow, {@code core} and
 * {@code format}.
 */
package io.sparktensor.arrow;
