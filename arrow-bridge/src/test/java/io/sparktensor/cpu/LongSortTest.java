package io.sparktensor.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lines long enough for the packed sort, against the JDK's stable sort. */
class LongSortTest {
    private static final int LENGTH = 3000;
    private static final double[] AWKWARD = {
        Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.MIN_VALUE
    };

    static Stream<Tensor> lines() {
        Random random = new Random(1);
        Tensor normal =
                line(() -> random.nextInt(50) == 0 ? AWKWARD[random.nextInt(AWKWARD.length)] : random.nextGaussian());
        return Stream.of(
                normal,
                normal.to(DType.FLOAT32),
                line(() -> random.nextInt(9) - 4 + 1e-13 * random.nextInt(200)),
                line(() -> 7),
                line(() -> random.nextInt(200) - 100).to(DType.INT8),
                Tensor.of(random.longs(LENGTH)
                        .map(bits -> bits % 3 == 0 ? bits : bits >> 55)
                        .toArray()));
    }

    @ParameterizedTest
    @MethodSource("lines")
    void sortsStably(Tensor line) {
        for (boolean descending : List.of(false, true)) {
            long[] expected = order(line, descending);
            Tensor twice = Views.expand(line, Shape.of(2, LENGTH));
            assertThat(Sorting.order(twice, 1, descending, LENGTH))
                    .isEqualTo(Views.expand(Tensor.of(expected), twice.shape()));
            assertThat(Sorting.order(line, 0, descending, 2000).toLongArray()).isEqualTo(Arrays.copyOf(expected, 2000));
        }
    }

    @ParameterizedTest
    @MethodSource("lines")
    void bucketsHoldTheRanksBetweenTheirSplitters(Tensor line) {
        int[] ranks = {0, 1, 700, 701, 1500, LENGTH - 1};
        for (boolean descending : List.of(false, true)) {
            long[] order = order(line, descending);
            long[] places = Arrays.stream(ranks).mapToLong(rank -> order[rank]).toArray();
            Buckets buckets = Buckets.of(line, 0, descending, line.indexSelect(0, Tensor.of(places)), places);
            long[] dealt = buckets.positions().toLongArray();
            for (int bucket = 0; bucket <= ranks.length; bucket++) {
                int from = bucket == 0 ? 0 : ranks[bucket - 1];
                int to = bucket == ranks.length ? LENGTH : ranks[bucket];
                assertThat(Arrays.copyOfRange(dealt, buckets.start(bucket), buckets.start(bucket + 1)))
                        .isEqualTo(Arrays.stream(order, from, to).sorted().toArray());
            }
        }
    }

    private static Tensor line(DoubleSupplier values) {
        return Tensor.of(DoubleStream.generate(values).limit(LENGTH).toArray());
    }

    private static long[] order(Tensor line, boolean descending) {
        Comparator<Long> ascending = line.dtype().isFloating()
                ? Comparator.comparingDouble(i -> line.get(i).asDouble() + 0.0)
                : Comparator.comparingLong(i -> line.get(i).asLong());
        return LongStream.range(0, LENGTH)
                .boxed()
                .sorted(descending ? ascending.reversed() : ascending)
                .mapToLong(Long::longValue)
                .toArray();
    }
}
