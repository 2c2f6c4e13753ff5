package io.sparktensor.core;

/**
 * QR, least squares, singular values and eigenvalues, for a matrix or a batch of matrices.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface DecompositionMethods<T> extends TensorValue<T> {}
