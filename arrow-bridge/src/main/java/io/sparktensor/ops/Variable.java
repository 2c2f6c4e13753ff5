package io.sparktensor.ops;

import io.sparktensor.program.Node;

/**
 * A number in a tensor's place whose value differs from row to row. It promotes as a {@link io.sparktensor.core.Scalar}
 * does, except that one of float64 takes integers to float64. It is a node, so that one lowering serves every row.
 *
 * @param node of rank 0, and bool, int64, float32 or float64
 */
public record Variable(Node node) {}
