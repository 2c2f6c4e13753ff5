package io.sparktensor.jobs.bench;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.DoubleFunction;

/** Measures the most that the task slots can do together, all busy at once and with no Spark in between. */
final class Ceilings {
    private static final Duration TRIAL = Duration.ofMillis(700);
    private static final int PRODUCT_SIDE = 1536;
    /** Each slot reads two such arrays, which no cache holds. */
    private static final long ARRAY_BYTES = 256L << 20;

    private final JavaSparkContext context;
    private final int slots;
    private final Map<String, Double> known = new HashMap<>();

    Ceilings(JavaSparkContext context, int slots) {
        this.context = context;
        this.slots = slots;
    }

    /** Returns the ceiling in a problem's {@linkplain Problem#rateUnit unit}. */
    double of(Problem problem) {
        DType dtype = problem.dtype();
        return problem.workload().streams()
                ? known.computeIfAbsent("memory", key -> onEverySlot(slot -> readingRate()))
                : known.computeIfAbsent(dtype.toString(), key -> onEverySlot(slot -> productRate(dtype)));
    }

    private double onEverySlot(DoubleFunction<Integer> trial) {
        return context.parallelize(Collections.nCopies(slots, 0), slots)
                .mapToDouble(trial)
                .sum();
    }

    private static double productRate(DType dtype) {
        Tensor square = Tensor.of(
                        new Random(0)
                                .doubles((long) PRODUCT_SIDE * PRODUCT_SIDE)
                                .toArray(),
                        PRODUCT_SIDE,
                        PRODUCT_SIDE)
                .to(dtype);
        return rate(2 * Math.pow(PRODUCT_SIDE, 3), () -> square.matmul(square).dtype() == dtype);
    }

    /** The JVM compares arrays with its widest loads. */
    private static double readingRate() {
        Runtime runtime = Runtime.getRuntime();
        int bytes = (int) Math.min(ARRAY_BYTES, runtime.maxMemory() / 8 / runtime.availableProcessors());
        byte[] first = new byte[bytes];
        byte[] second = new byte[bytes];
        Arrays.fill(first, (byte) 1);
        Arrays.fill(second, (byte) 1);
        return rate(2.0 * bytes, () -> Arrays.equals(first, second));
    }

    /** Returns billions of units a second in the fastest repetition. The step's answer keeps it from being skipped. */
    private static double rate(double units, BooleanSupplier step) {
        long fastest = Long.MAX_VALUE;
        long end = System.nanoTime() + TRIAL.toNanos();
        for (int repetition = 0; repetition < 3 || System.nanoTime() - end < 0; repetition++) {
            long start = System.nanoTime();
            if (step.getAsBoolean()) {
                fastest = Math.min(fastest, System.nanoTime() - start);
            }
        }
        return units / fastest;
    }
}
