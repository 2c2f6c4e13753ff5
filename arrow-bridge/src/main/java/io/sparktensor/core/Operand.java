package io.sparktensor.core;

/** What an operator takes where PyTorch takes a tensor: a tensor of any kind, or a {@link Scalar}. */
public interface Operand {}
