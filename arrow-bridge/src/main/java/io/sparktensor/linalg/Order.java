package io.sparktensor.linalg;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** The positions of values in their sorted order. Equal values keep theirs. */
public final class Order {
    private Order() {}

    public static int[] ascending(double[] values) {
        return IntStream.range(0, values.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> values[i]))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    public static int[] descending(double[] values) {
        return ascending(Arrays.stream(values).map(value -> -value).toArray());
    }
}
