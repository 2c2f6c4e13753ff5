/**
 * The CPU back end: runs a fused program tile by tile, reduces, indexes and sorts. Internal. Touches {@code core},
 * {@code program} and {@code cpu.math}, and reaches {@code cpu.simd} only by reflection.
 */
package io.sparktensor.cpu;
