/**
 * The local {@link io.sparktensor.core.Tensor}, its dtypes, shapes and errors, and the operator methods that every
 * kind of tensor shares. Touches only the JDK.
 */
package io.sparktensor.core;
