package io.sparktensor.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.cpu.math.CounterRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CounterRandomTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 255, 256, 257, 1024, 1025, 70_001})
    void everyPositionIsReachedOnce(int length) {
        long[] sorted = LongStream.range(0, length)
                .map(i -> CounterRandom.permutedIndex(7, length, i))
                .sorted()
                .toArray();
        assertThat(sorted).isEqualTo(LongStream.range(0, length).toArray());
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 6", "4, 24", "5, 120"})
    void allPermutationsOfATinyLengthAreEquallyLikely(int length, int permutations) {
        assertUniform(
                permutations,
                seed -> LongStream.range(0, length)
                        .reduce(0, (code, i) -> code * length + CounterRandom.permutedIndex(seed, length, i)));
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 257, 512, 1000})
    void neighboursLandAtAnyDistance(int length) {
        assertUniform(length, seed -> CounterRandom.permutedIndex(seed, length, 0));
        assertUniform(
                length - 1,
                seed -> Math.floorMod(
                        CounterRandom.permutedIndex(seed, length, 0) - CounterRandom.permutedIndex(seed, length, 1),
                        length));
    }

    @Test
    void bitsOfNeighbouringCountersAndSeedsAreIndependent() {
        assertUniform(256, i -> (CounterRandom.bits(0, i) >>> 49) * 16 + (CounterRandom.bits(0, i + 1) & 15));
        assertUniform(256, i -> (CounterRandom.bits(i, 1) >>> 49) * 16 + (CounterRandom.bits(i + 1, 0) >>> 49));
    }

    /** A chi-squared test, at five standard deviations. */
    private static void assertUniform(int outcomes, LongUnaryOperator outcome) {
        int draws = 100_000;
        Map<Long, Integer> counts = new HashMap<>();
        LongStream.range(0, draws).map(outcome).forEach(value -> counts.merge(value, 1, Integer::sum));
        double mean = (double) draws / outcomes;
        assertThat(counts).hasSize(outcomes);
        assertThat(counts.values().stream()
                        .mapToDouble(count -> (count - mean) * (count - mean) / mean)
                        .sum())
                .isLessThan(outcomes + 5 * Math.sqrt(2.0 * outcomes));
    }
}
