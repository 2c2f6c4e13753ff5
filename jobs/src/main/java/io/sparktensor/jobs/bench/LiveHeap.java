package io.sparktensor.jobs.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Measures how much of this JVM's heap some work needs. A large heap fills with garbage, so its use says little. */
final class LiveHeap {
    private static final long PAUSE_MILLIS = 400;

    private LiveHeap() {}

    /** Returns the most bytes that survive the full collections which this forces while the work runs. */
    static long peakDuring(Runnable work) {
        AtomicLong peak = new AtomicLong(afterCollection());
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        try {
            var unused = sampler.scheduleWithFixedDelay(
                    () -> peak.accumulateAndGet(afterCollection(), Math::max),
                    PAUSE_MILLIS,
                    PAUSE_MILLIS,
                    TimeUnit.MILLISECONDS);
            work.run();
            return peak.get();
        } finally {
            sampler.shutdown();
        }
    }

    private static long afterCollection() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .mapToLong(usage -> usage == null ? 0 : usage.getUsed())
                .sum();
    }
}
