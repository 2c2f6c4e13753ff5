/**
 * The only code that calls cuDF and CUDA: a thin {@link io.sparktensor.gpu.plan.Device}, and the provider that {@code
 * local.Backends} finds. Only {@link io.sparktensor.gpu.GpuUdf} and its function are for users. Touches {@code core}, {@code local} and {@code gpu.plan}.
 */
package io.sparktensor.gpu;
