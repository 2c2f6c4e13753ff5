package io.sparktensor.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.CpuBackend;
import io.sparktensor.cpu.RandomValues;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LocalEngineTest {
    private static final LocalEngine ENGINE = LocalEngine.cpu();

    private RandomValues random;
    private Shape shape;
    private int axis;
    private Tensor values;

    private void draw(long seed) {
        random = new RandomValues(seed);
        shape = Stream.generate(random::shape)
                .filter(drawn -> drawn.rank() > 0)
                .findFirst()
                .orElseThrow();
        axis = random.below(shape.rank());
        values = random.tensor(random.dtype(), shape);
    }

    @Property(tries = 300, seed = "1")
    void gatherAndIndexSelectPickWhatTheIndexSays(@ForAll long seed) {
        draw(seed);
        long size = shape.size(axis);
        Shape picked = shape.with(axis, size == 0 ? 0 : random.below(9));
        Tensor index = random.whole(DType.INT64, picked, 0, size);
        Tensor vector = random.whole(DType.INT64, Shape.of(picked.size(axis)), 0, size);
        assertThat(ENGINE.fetch(ENGINE.gather("gather", Node.of(values), axis, Node.of(index))))
                .isEqualTo(build(
                        values.dtype(),
                        picked,
                        place -> values.get(moved(place, index.get(place).asLong()))));
        assertThat(ENGINE.fetch(ENGINE.indexSelect("index_select", Node.of(values), axis, Node.of(vector))))
                .isEqualTo(build(
                        values.dtype(),
                        picked,
                        place -> values.get(moved(place, vector.get(place[axis]).asLong()))));
    }

    @Property(tries = 400, seed = "2")
    void sortingIsStableWithNaNLast(@ForAll long seed, @ForAll boolean descending) {
        draw(seed);
        long limit = Math.min(shape.size(axis), random.oneOf(List.of(0, 1, 7, 50, 9999, 9999)));
        Engine.Sorted sorted = ENGINE.sort(Node.of(values), axis, descending, limit);
        Map<Long, List<Long>> orders = new HashMap<>();
        Tensor expected = build(DType.INT64, shape.with(axis, limit), place -> {
            Comparator<Long> ascending = values.dtype().isFloating()
                    ? Comparator.comparingDouble(
                            i -> values.get(moved(place, i)).asDouble() + 0.0)
                    : Comparator.comparingLong(i -> values.get(moved(place, i)).asLong());
            List<Long> order = orders.computeIfAbsent(
                    shape.position(moved(place, 0)),
                    unused -> LongStream.range(0, shape.size(axis))
                            .boxed()
                            .sorted(descending ? ascending.reversed() : ascending)
                            .toList());
            return Scalar.of((long) order.get((int) place[axis]));
        });
        assertThat(ENGINE.fetch(sorted.indices())).isEqualTo(expected);
        assertThat(ENGINE.fetch(sorted.values()))
                .isEqualTo(CpuBackend.instance().gather(values, axis, expected));
    }

    @Property(tries = 200, seed = "3")
    void compactKeepsRowMajorOrder(@ForAll long seed) {
        draw(seed);
        Tensor mask = random.whole(DType.BOOL, shape, 0, 2);
        long[] keep = mask.toLongArray();
        int[] kept = IntStream.range(0, keep.length).filter(i -> keep[i] != 0).toArray();
        assertThat(ENGINE.fetch(ENGINE.compact(Node.of(values), Node.of(mask))))
                .isEqualTo(build(
                        values.dtype(),
                        Shape.of(kept.length),
                        place -> values.get(shape.coordinates(kept[(int) place[0]]))));
    }

    @Test
    void sumsRunAlongAMiddleAxis() {
        Node numbers = Node.of(Tensor.of(new long[] {1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2));
        Node index = Node.of(Tensor.of(new long[] {0, 2, 0, 1, 2, 2, 1, 2}, 2, 2, 2));
        for (Node typed : List.of(numbers, numbers.to(DType.FLOAT64))) {
            assertThat(ENGINE.fetch(ENGINE.cumulative(Reduction.SUM, typed, 1)).toLongArray())
                    .containsExactly(1, 2, 4, 6, 5, 6, 12, 14);
            assertThat(ENGINE.fetch(ENGINE.scatterSum("scatter", typed, 1, index, 3))
                            .toLongArray())
                    .containsExactly(4, 0, 0, 4, 0, 2, 0, 0, 7, 0, 5, 14);
        }
    }

    @Test
    void edgesAreCountedRowByRow() {
        Node edges = Node.of(Tensor.of(new long[] {1, 3, 3, 10, 20, 30}, 2, 3));
        Node sought = Node.of(Tensor.of(new long[] {0, 1, 3, 9, 29, 99}, 2, 3));
        for (DType dtype : List.of(DType.INT64, DType.FLOAT64)) {
            assertThat(ENGINE.fetch(ENGINE.countAtMost(edges.to(dtype), sought.to(dtype)))
                            .toLongArray())
                    .containsExactly(0, 1, 3, 0, 2, 3);
        }
    }

    @Test
    void aBadIndexIsNamedWithItsPlace() {
        Node source = Node.of(Tensor.zeros(DType.FLOAT32, 4));
        assertThatThrownBy(() -> ENGINE.gather("gather", source, 0, Node.of(Tensor.of(new long[] {0, 7}))))
                .hasMessage("gather: index 7 at [1] is out of range for dim 0 of size 4");
    }

    private long[] moved(long[] place, long position) {
        long[] moved = place.clone();
        moved[axis] = position;
        return moved;
    }

    private static Tensor build(DType dtype, Shape shape, Function<long[], Scalar> element) {
        Tensor tensor = Storage.allocate(dtype, shape);
        for (int i = 0; i < shape.count(); i++) {
            Storage.set(tensor, i, element.apply(shape.coordinates(i)));
        }
        return tensor;
    }
}
