package io.sparktensor.spark;

import static io.sparktensor.spark.KeyedTables.keysOf;
import static io.sparktensor.spark.KeyedTables.marked;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random chains of operators on keyed tensors, against local tensors beside a plain list of keys. */
class RandomChainsTest {
    private static final int STEPS = 12;

    /** A matrix in both forms. Its elements are small integers, so that every sum is exact. */
    private record Twin(DistributedTensor distributed, Tensor local, List<Long> keys) {
        int rows() {
            return keys.size();
        }

        long width() {
            return local.shape().size(1);
        }

        Twin with(DistributedTensor next, Tensor expected) {
            return new Twin(next, expected, keys);
        }

        Twin rowsAt(DistributedTensor next, Tensor positions) {
            return new Twin(
                    next,
                    local.indexSelect(0, positions),
                    Arrays.stream(positions.toLongArray())
                            .mapToObj(row -> keys.get((int) row))
                            .toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, false", "3, true", "4, false"})
    void aChainAgreesWithTheLocalForm(long seed, boolean shortcuts) {
        check(seed, shortcuts);
    }

    @Tag("long")
    @Test
    void soDoManyMore() {
        LongStream.range(5, 100).forEach(seed -> check(seed, seed % 2 == 1));
    }

    private static void check(long seed, boolean shortcuts) {
        SparkSession spark = TestSessions.local();
        spark.conf().set(Settings.DIRECT_READS, shortcuts);
        spark.conf().set(Settings.SINGLE_TASK_BYTES, shortcuts ? "16m" : "0");
        Set<Integer> before = marked(spark);
        Random random = new Random(seed);
        List<Long> keys =
                random.longs(-1000, 1000).distinct().limit(9).sorted().boxed().toList();
        Tensor matrix = Tensor.of(random.ints(27, -9, 10).asDoubleStream().toArray(), 9, 3);
        List<Twin> made = new ArrayList<>(List.of(new Twin(
                KeyedTables.keyed(spark, keys, matrix, 2 + random.nextInt(8), 1 + random.nextInt(3)), matrix, keys)));
        for (int step = 0; step < STEPS; step++) {
            made.add(next(made.get(made.size() - 1), made, random));
            DistributedTensor any = made.get(random.nextInt(made.size())).distributed;
            switch (random.nextInt(8)) {
                case 0, 1 -> any.persist();
                case 2 -> any.compute();
                case 3, 4 -> any.unpersist();
                case 5 -> System.gc();
                default -> {}
            }
        }
        for (Twin twin : List.of(made.get(STEPS), made.get(random.nextInt(STEPS)))) {
            assertThat(twin.distributed.collect().toDoubleArray())
                    .as("seed %d", seed)
                    .containsExactly(twin.local.toDoubleArray(), Offset.offset(0.0));
            assertThat(keysOf(twin.distributed)).as("seed %d", seed).isEqualTo(twin.keys);
        }
        made.forEach(twin -> twin.distributed.unpersist());
        assertThat(before).as("seed %d", seed).containsAll(marked(spark));
    }

    private static Twin next(Twin last, List<Twin> earlier, Random random) {
        DistributedTensor x = last.distributed;
        Tensor local = last.local;
        Tensor positions = Tensor.of(LongStream.range(0, last.rows()).toArray());
        return switch (random.nextInt(12)) {
            case 0 -> last.with(x.mul(3).remainder(7), local.mul(3).remainder(7));
            case 1 ->
                last.with(
                        x.sub(x.amax(new int[] {1}, true)).add(x.sum(0)).remainder(11),
                        local.sub(local.amax(new int[] {1}, true))
                                .add(local.sum(0))
                                .remainder(11));
            case 2 -> {
                Tensor weights = Tensor.of(
                        random.ints(2 * last.width(), -2, 3).asDoubleStream().toArray(), last.width(), 2);
                yield last.with(x.matmul(weights), local.matmul(weights));
            }
            case 3 ->
                last.with(x.transpose().cumsum(1).transpose().flatten().reshape(last.rows(), -1), local.cumsum(0));
            case 4 ->
                last.with(
                        x.rechunk(1 + random.nextInt(6), 1 + random.nextInt(3))
                                .sort(1, true)
                                .values(),
                        local.sort(1, true).values());
            case 5 -> last.with(x.checkpoint(), local);
            case 6 -> {
                long seed = random.nextLong();
                yield last.rowsAt(x.shuffle(seed), positions.shuffle(seed));
            }
            case 7 -> {
                int length = Math.max(1, last.rows() - 1);
                int start = random.nextInt(last.rows() - length + 1);
                yield last.rowsAt(x.narrow(0, start, length), positions.narrow(0, start, length));
            }
            case 8 -> {
                double least = local.sum(1).sort(0, false).values().toDoubleArray()[last.rows() / 4];
                yield last.rowsAt(
                        x.compress(0, x.sum(1).ge(least)),
                        positions.maskedSelect(local.sum(1).ge(least)));
            }
            case 9 -> {
                int cut = random.nextInt(last.rows() + 1);
                int rest = last.rows() - cut;
                yield last.rowsAt(
                        x.narrow(0, cut, rest).cat(0, x.narrow(0, 0, cut)),
                        positions.narrow(0, cut, rest).cat(0, positions.narrow(0, 0, cut)));
            }
            default -> {
                // Any earlier tensor with the same keys, in whatever order, is paired by key.
                Twin other = earlier.stream()
                        .filter(twin -> twin.rows() == last.rows())
                        .findFirst()
                        .orElseThrow();
                Tensor order = Tensor.of(
                        last.keys.stream().mapToLong(other.keys::indexOf).toArray());
                yield last.with(
                        x.add(other.distributed.sum(new int[] {1}, true)),
                        local.add(other.local.sum(new int[] {1}, true).indexSelect(0, order)));
            }
        };
    }
}
