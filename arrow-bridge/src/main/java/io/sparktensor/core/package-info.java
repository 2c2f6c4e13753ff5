/**
 * The local {@link io.sparktensor.core.Tensor}, its dtypes, shapes and errors, and the operator methods that every
 * kind of tensor shares. Public API, except what is marked {@link io.sparktensor.core.Internal}. Touches only the JDK.
 */
package io.sparktensor.core;
