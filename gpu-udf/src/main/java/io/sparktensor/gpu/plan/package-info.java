/**
 * All of the GPU back end that is plain Java: programs become cuDF calls or CUDA source, and work is admitted and split.
 * Internal. Touches {@code core}, {@code program} and {@code cpu}, and never cuDF.
 */
package io.sparktensor.gpu.plan;
