package io.sparktensor.core;

/**
 * Cholesky, LU and the solvers that are built on them, for a matrix or a batch of matrices.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface SolverMethods<T> extends TensorValue<T> {}
