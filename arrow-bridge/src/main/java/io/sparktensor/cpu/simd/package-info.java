/**
 * The vector kernels: the only code that uses {@code jdk.incubator.vector}. Internal. Touches {@code cpu}, {@code
 * cpu.math} and {@code program}.
 *
 * <p>Every loop is spelled out, because the JIT makes vector instructions only of operators and species that are
 * constants where the loop stands, and allocates every vector that passes through a call it does not inline.
 */
package io.sparktensor.cpu.simd;
