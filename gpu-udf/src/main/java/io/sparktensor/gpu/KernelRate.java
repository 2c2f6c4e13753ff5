package io.sparktensor.gpu;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.DeviceMemoryBuffer;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.local.Backends;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Times the {@code elementwise} workload on resident data, without Spark, beside a copy on the device. For check-gpu. */
final class KernelRate {
    private static final int ELEMENTS = 500_000 * 256;
    private static final long BYTES = (long) ELEMENTS * DType.FLOAT32.byteSize();
    private static final int RUNS = 21;

    private KernelRate() {}

    public static void main(String[] arguments) {
        Backend gpu = Backends.named("gpu");
        Node a = resident(gpu, 1);
        Node b = resident(gpu, 2);
        Node c = resident(gpu, 3);
        double kernel = median(() ->
                new LocalEngine(gpu).reduce(Reduction.SUM, b.below(a).choose(a.plus(b.times(c)), c), 0));
        try (DeviceMemoryBuffer source = DeviceMemoryBuffer.allocate(BYTES);
                DeviceMemoryBuffer target = DeviceMemoryBuffer.allocate(BYTES)) {
            double copy = median(() -> target.copyFromMemoryBuffer(0, source, 0, BYTES, Cuda.DEFAULT_STREAM));
            // The kernel reads three tensors; the copy reads one and writes one.
            System.out.println("{\"seconds\": " + kernel + ", \"shareOfCopyRate\": " + (3 / kernel) / (2 / copy) + "}");
        }
    }

    private static Node resident(Backend gpu, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] values = new float[ELEMENTS];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat();
        }
        Tensor tensor = Tensor.of(values);
        gpu.keep(tensor);
        return Node.of(tensor);
    }

    private static double median(Runnable work) {
        double[] seconds = new double[RUNS];
        for (int run = 0; run < RUNS; run++) {
            long start = System.nanoTime();
            work.run();
            seconds[run] = (double) (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds);
        return seconds[RUNS / 2];
    }
}
