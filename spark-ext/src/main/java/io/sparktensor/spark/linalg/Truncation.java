package io.sparktensor.spark.linalg;

/**
 * How many of the largest singular values or eigenvalues are wanted, and how far an iteration for them goes.
 *
 * @param tolerance on each pair's residual, as a fraction of the matrix's 2-norm
 */
public record Truncation(int count, double tolerance, int iterations, long seed) {}
