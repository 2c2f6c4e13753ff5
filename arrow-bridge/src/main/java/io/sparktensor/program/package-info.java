/**
 * What operators are lowered to: a graph of elementwise primitives that is fused into a {@link
 * io.sparktensor.program.Program}, the {@link io.sparktensor.program.Engine} that holds the other primitives, and the
 * {@link io.sparktensor.program.Backend} that runs them on one block. Internal. Touches {@code core} only.
 */
package io.sparktensor.program;
