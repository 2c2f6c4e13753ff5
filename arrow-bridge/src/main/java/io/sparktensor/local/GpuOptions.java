package io.sparktensor.local;

import io.sparktensor.core.TensorException.Kind;
import java.io.Serializable;
import java.util.function.BinaryOperator;

/**
 * The {@code spark.tensor.gpu.*} settings. A JVM keeps those with which its GPU started.
 *
 * @param device the number of the device, or -1 for the current one
 * @param poolMiB the device memory to take, or 0 for a share of what is free
 * @param cachePercent how much of the pool persisted blocks may fill
 * @param concurrentTasks how many tasks use the device at a time
 * @param failEvery one of so many allocations is made to fail, to try the recovery; 0 for none
 */
public record GpuOptions(int device, int poolMiB, int cachePercent, int concurrentTasks, int failEvery)
        implements Serializable {
    public static final GpuOptions DEFAULTS = of((key, fallback) -> fallback);

    /** Reads the settings through a function from a key and its default to the value. */
    public static GpuOptions of(BinaryOperator<String> lookup) {
        return new GpuOptions(
                number(lookup, "device", -1, -1, Integer.MAX_VALUE),
                number(lookup, "poolMiB", 0, 0, Integer.MAX_VALUE),
                number(lookup, "cachePercent", 60, 0, 90),
                number(lookup, "concurrentTasks", 4, 1, 1024),
                number(lookup, "failEvery", 0, 0, Integer.MAX_VALUE));
    }

    /** Returns these options on the device that Spark assigned. */
    public GpuOptions on(String address) {
        int number = number("the address of the task's gpu resource", address, 0, Integer.MAX_VALUE);
        return new GpuOptions(number, poolMiB, cachePercent, concurrentTasks, failEvery);
    }

    private static int number(BinaryOperator<String> lookup, String name, int fallback, int least, int most) {
        String key = "spark.tensor.gpu." + name;
        return number(key, lookup.apply(key, Integer.toString(fallback)), least, most);
    }

    private static int number(String what, String text, int least, int most) {
        long value = text.strip().matches("-?[0-9]{1,10}") ? Long.parseLong(text.strip()) : Long.MIN_VALUE;
        if (value < least || value > most) {
            throw Kind.ARGUMENT.error(
                    "%s is '%s'; use a whole number from %d %s",
                    what, text, least, most == Integer.MAX_VALUE ? "up" : "to " + most);
        }
        return (int) value;
    }
}
