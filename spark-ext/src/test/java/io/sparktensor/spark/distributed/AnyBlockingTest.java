package io.sparktensor.spark.distributed;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.TestSessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import org.apache.spark.sql.SparkSession;

/** Every primitive gives the local result, bit for bit, whatever the cuts, the partitions and the settings. */
@PropertyDefaults(
        tries = 12,
        shrinking = ShrinkingMode.OFF,
        edgeCases = EdgeCasesMode.NONE,
        afterFailure = AfterFailureMode.RANDOM_SEED)
class AnyBlockingTest {
    /** Draws operands, and returns what to do with them. */
    private interface Scenario {
        BiFunction<Engine, List<Node>, List<Node>> draw(Samples samples, List<Tensor> operands);
    }

    private static void check(long seed, Scenario scenario) {
        SparkSession spark = TestSessions.local();
        Samples samples = new Samples(spark, seed);
        spark.conf().set(Settings.SINGLE_TASK_BYTES, samples.below(4) == 0 ? "16m" : "0");
        spark.conf().set(Settings.DIRECT_READS, samples.below(3) == 0);
        List<Tensor> operands = new ArrayList<>();
        BiFunction<Engine, List<Node>, List<Node>> call = scenario.draw(samples, operands);
        List<Node> expected =
                call.apply(LocalEngine.cpu(), operands.stream().map(Node::of).toList());
        ClusterEngine engine = new ClusterEngine(spark, null);
        List<Node> actual = call.apply(
                engine,
                operands.stream()
                        .map(operand -> samples.below(6) == 0 ? Node.of(operand) : Node.of(samples.scattered(operand)))
                        .toList());
        assertThat(actual.stream().map(engine::fetch).toList())
                .isEqualTo(expected.stream().map(LocalEngine.cpu()::fetch).toList());
    }

    private static Shape someOnes(Samples samples, Shape shape) {
        return Shape.of(Arrays.stream(shape.toArray())
                .map(size -> samples.below(3) == 0 ? 1 : size)
                .toArray());
    }

    @Property(seed = "1")
    void broadcastsAndReduces(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape shape = samples.shape(1 + samples.below(3));
            operands.add(samples.integers(someOnes(samples, shape), -4, 5));
            operands.add(samples.integers(someOnes(samples, shape).range(samples.below(2), shape.rank()), -4, 5));
            int[] axes = IntStream.range(0, shape.rank())
                    .filter(axis -> axis == 0 || samples.flip())
                    .map(axis -> shape.rank() - 1 - axis)
                    .sorted()
                    .toArray();
            Reduction reduction = List.of(Reduction.values()).get(samples.below(4));
            return (engine, nodes) -> {
                Node value = nodes.get(0).times(nodes.get(1)).plus(Node.position(shape));
                return List.of(value.minus(engine.reduce(reduction, value, axes)));
            };
        });
    }

    @Property(seed = "2")
    void permutesSlicesAndJoins(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape shape = samples.shape(3);
            int axis = samples.below(3);
            operands.add(samples.integers(shape, 0, 1000));
            operands.add(samples.integers(shape.with(axis, samples.below(5)), 0, 1000));
            int[] order = {axis, (axis + 2) % 3, (axis + 1) % 3};
            int start = samples.below(shape.intSize(axis));
            int step = 1 + samples.below(3);
            long length = (shape.size(axis) + operands.get(1).shape().size(axis) - start - 1) / step + 1;
            return (engine, nodes) -> {
                Node joined = engine.concatenate(List.of(nodes.get(0), nodes.get(1), nodes.get(0)), axis);
                return List.of(engine.slice(engine.permute(joined, order), 0, start, length, step));
            };
        });
    }

    @Property(seed = "3", tries = 25)
    void reshapes(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            long[] from = {1, 1, 1};
            long[] to = {1, 1, 1, 1};
            for (int factor : new int[] {2, 2, 3, 3, 5}) {
                from[samples.below(3)] *= factor;
                to[samples.below(4)] *= factor;
            }
            operands.add(samples.integers(Shape.of(from), 0, 1000));
            return (engine, nodes) -> List.of(engine.reshape(nodes.get(0), Shape.of(to)));
        });
    }

    @Property(seed = "4")
    void gathers(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape shape = samples.shape(1 + samples.below(3));
            int axis = samples.below(shape.rank());
            int[] reversed = IntStream.range(0, shape.rank())
                    .map(i -> shape.rank() - 1 - i)
                    .toArray();
            operands.add(samples.numbers(shape.select(reversed)));
            operands.add(samples.indices(shape.with(axis, 1 + samples.below(20)), shape.size(axis)));
            operands.add(samples.indices(samples.shape(1), shape.size(axis)));
            return (engine, nodes) -> {
                Node strided = engine.permute(nodes.get(0), reversed);
                return List.of(
                        engine.gather("gather", strided, axis, nodes.get(1)),
                        engine.indexSelect("index_select", strided, axis, nodes.get(2)));
            };
        });
    }

    @Property(seed = "5")
    void scatters(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape shape = samples.shape(1 + samples.below(3));
            int axis = samples.below(shape.rank());
            int size = 1 + samples.below(20);
            operands.add(samples.numbers(shape));
            operands.add(samples.indices(shape, size));
            return (engine, nodes) -> List.of(engine.scatterSum("scatter_add", nodes.get(0), axis, nodes.get(1), size));
        });
    }

    @Property(seed = "6")
    void compactsAndScans(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape shape = samples.shape(1 + samples.below(3));
            int axis = samples.below(shape.rank());
            operands.add(samples.integers(shape, -9, 9));
            operands.add(samples.integers(shape, 0, 2 + samples.below(6)).eq(0));
            return (engine, nodes) -> List.of(
                    engine.compact(nodes.get(0), nodes.get(1)), engine.cumulative(Reduction.SUM, nodes.get(0), axis));
        });
    }

    @Property(seed = "7", tries = 20)
    void sorts(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            int axis = samples.below(2);
            Shape shape = Shape.of(1 + samples.below(2), 1 + samples.below(2)).with(axis, 1 + samples.below(40));
            // Dividing by zero gives NaN, both infinities and both zeros.
            Tensor numbers = samples.numbers(shape);
            operands.add(samples.flip() ? numbers : numbers.div(samples.integers(shape, -1, 2)));
            boolean descending = samples.flip();
            long limit = samples.flip() ? shape.size(axis) : 1 + samples.below(shape.intSize(axis));
            return (engine, nodes) -> {
                Engine.Sorted sorted = engine.sort(nodes.get(0), axis, descending, limit);
                return List.of(sorted.values(), sorted.indices());
            };
        });
    }

    @Property(seed = "8")
    void searches(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape edges = Shape.of(1 + samples.below(4), 1 + samples.below(20));
            operands.add(samples.integers(edges, 0, 3).cumsum(1));
            operands.add(samples.integers(edges.with(1, 1 + samples.below(20)), -1, 22));
            return (engine, nodes) -> List.of(engine.countAtMost(nodes.get(0), nodes.get(1)));
        });
    }

    @Property(seed = "9")
    void multiplies(@ForAll long seed) {
        check(seed, (samples, operands) -> {
            Shape batch = Shape.of(LongStream.range(0, samples.below(3))
                    .map(axis -> 1 + samples.below(3))
                    .toArray());
            Shape sizes = samples.shape(3);
            operands.add(samples.integers(someOnes(samples, batch).append(sizes.size(0), sizes.size(1)), -9, 9));
            operands.add(samples.integers(someOnes(samples, batch).append(sizes.size(1), sizes.size(2)), -9, 9));
            return (engine, nodes) -> List.of(engine.matmul(nodes.get(0), nodes.get(1)));
        });
    }
}
