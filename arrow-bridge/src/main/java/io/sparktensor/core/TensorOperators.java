package io.sparktensor.core;

/**
 * Every operator, as a method with PyTorch's name in Java's case. Not meant to be implemented outside this library.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface TensorOperators<T> extends TensorValue<T> {}
