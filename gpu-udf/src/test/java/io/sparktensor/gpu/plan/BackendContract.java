package io.sparktensor.gpu.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.cpu.Indexing;
import io.sparktensor.cpu.RandomValues;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Node;
import io.sparktensor.program.Primitive;
import io.sparktensor.program.Reduction;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every GPU back end must do: give the CPU's answers, bit for bit but for transcendental functions. */
public abstract class BackendContract {
    private static final LocalEngine CPU = LocalEngine.cpu();
    private static final Set<Primitive> TRANSCENDENTAL = EnumSet.range(Primitive.EXP, Primitive.POLYGAMMA);

    static {
        TRANSCENDENTAL.removeAll(EnumSet.range(Primitive.FLOOR, Primitive.TRUNCATE));
        TRANSCENDENTAL.remove(Primitive.COPY_SIGN);
        TRANSCENDENTAL.add(Primitive.POWER);
    }

    protected abstract Backend backend();

    /** Returns how many random cases each test tries. */
    protected abstract int tries();

    protected Set<Primitive> primitives() {
        return EnumSet.allOf(Primitive.class);
    }

    protected static Set<Primitive> withinCudf() {
        return EnumSet.complementOf(EnumSet.copyOf(ColumnLowering.BEYOND_CUDF));
    }

    /** Returns one graph with every primitive that takes a dtype, of which each row chooses one, so one kernel has all. */
    public static Node everyPrimitive(DType dtype, Set<Primitive> primitives) {
        RandomValues random = new RandomValues(1);
        Shape shape = Shape.of(3000);
        Node x = Node.of(random.tensor(dtype, shape));
        Node y = Node.of(random.tensor(dtype, shape));
        Node divisor = dtype.isFloating() ? y : y.equalTo(0).choose(y.like(-1), y);
        List<Primitive> applied = applicable(dtype, primitives);
        Node row = Node.coordinate(Shape.of(applied.size(), 1), 0);
        Node result = x;
        for (int i = 0; i < applied.size(); i++) {
            Primitive primitive = applied.get(i);
            Node value =
                    switch (primitive) {
                        case CAST -> x.to(DType.INT16);
                        case WHERE -> x.to(DType.BOOL).choose(y, x);
                        case DIVIDE, FLOOR_DIVIDE, FMOD, REMAINDER -> x.apply(primitive, divisor);
                        case POLYGAMMA ->
                            x.abs().min(x.like(30)).apply(Primitive.FLOOR).apply(primitive, y);
                        case PERMUTED_INDEX -> x.apply(primitive, y.times(11), y.times(7));
                        default -> primitive.arity() == 1 ? x.apply(primitive) : x.apply(primitive, y);
                    };
            result = row.equalTo(i).choose(value.to(dtype), result);
        }
        return result;
    }

    private static List<Primitive> applicable(DType dtype, Set<Primitive> primitives) {
        Set<Primitive> taken = EnumSet.range(
                dtype == DType.BOOL ? Primitive.MAXIMUM : Primitive.CAST,
                dtype.isFloating() ? Primitive.POLYGAMMA : Primitive.WHERE);
        if (dtype == DType.INT64) {
            taken.addAll(EnumSet.range(Primitive.BITWISE_AND, Primitive.PERMUTED_INDEX));
        }
        return taken.stream().filter(primitives::contains).toList();
    }

    @ParameterizedTest
    @EnumSource
    void eachPrimitiveHasTheCpusValues(DType dtype) {
        Node graph = everyPrimitive(dtype, primitives());
        Tensor expected = CPU.fetch(graph);
        Tensor actual = gpu().fetch(graph);
        List<Primitive> applied = applicable(dtype, primitives());
        for (int row = 0; row < applied.size(); row++) {
            Primitive primitive = applied.get(row);
            for (int column = 0; column < graph.shape().size(1); column++) {
                Scalar wanted = expected.get(row, column);
                Scalar got = actual.get(row, column);
                boolean same = dtype.isFloating()
                        ? Double.compare(wanted.asDouble(), got.asDouble()) == 0
                        : wanted.equals(got);
                if (!same && !(dtype.isFloating() && isClose(primitive, dtype, wanted.asDouble(), got.asDouble()))) {
                    throw new AssertionError(
                            "%s %s in column %d is %s, not %s".formatted(dtype, primitive, column, got, wanted));
                }
            }
        }
    }

    /** The tolerances of the conformance cases. */
    private static boolean isClose(Primitive primitive, DType dtype, double wanted, double got) {
        boolean single = dtype == DType.FLOAT32;
        double tolerance =
                switch (primitive) {
                    case IGAMMA, IGAMMAC -> single ? 5e-5 : 1e-11;
                    case POLYGAMMA -> single ? 2e-5 : 1e-12;
                    case LGAMMA, DIGAMMA, ERFINV, I0 -> single ? 1e-5 : 1e-13;
                    default -> single ? 1e-6 : 4e-15;
                };
        double scale = primitive == Primitive.LGAMMA || primitive == Primitive.DIGAMMA
                ? 0.2
                : single ? Float.MIN_NORMAL : Double.MIN_NORMAL;
        return TRANSCENDENTAL.contains(primitive)
                && Double.isFinite(wanted)
                && Math.abs(got - wanted) <= tolerance * (Math.abs(wanted) + scale);
    }

    @Test
    void exactChainsOverAnyLayoutHaveTheCpusBits() {
        Set<Primitive> exact = EnumSet.copyOf(primitives());
        exact.removeAll(TRANSCENDENTAL);
        for (int seed = 0; seed < tries(); seed++) {
            RandomValues random = new RandomValues(seed);
            Node graph = random.graph(random.shape(), exact, node -> node);
            assertThat(gpu().fetch(graph)).as("seed %d", seed).isEqualTo(CPU.fetch(graph));
        }
    }

    @Test
    void reductionsOfExactValuesEqualTheCpus() {
        for (int seed = 0; seed < tries(); seed++) {
            RandomValues random = new RandomValues(seed);
            Shape shape = random.shape();
            Reduction reduction = List.of(Reduction.values()).get(seed % Reduction.values().length);
            Node values =
                    switch (reduction) {
                        case SUM -> Node.of(random.whole(random.dtype(), shape, -100, 100));
                        case PRODUCT ->
                            Node.of(random.whole(DType.INT64, shape, -9, 9))
                                    .times(2)
                                    .plus(1);
                        case MAXIMUM, MINIMUM ->
                            Node.of(random.tensor(DType.FLOAT32, shape)).plus(0);
                    };
            int[] axes = random.axes(shape);
            assertThat(CPU.fetch(gpu().reduce(reduction, values, axes)))
                    .as("seed %d", seed)
                    .isEqualTo(CPU.fetch(CPU.reduce(reduction, values, axes)));
        }
    }

    @Test
    void gatherAndIndexSelectEqualTheCpus() {
        for (int seed = 0; seed < tries(); seed++) {
            RandomValues random = new RandomValues(seed);
            Shape shape = random.shape().append(2);
            int axis = random.below(shape.rank());
            long size = shape.size(axis);
            Tensor source = random.tensor(random.dtype(), shape);
            Tensor index = random.whole(DType.INT64, shape.with(axis, size == 0 ? 0 : 3), 0, size);
            Tensor vector = random.whole(DType.INT64, Shape.of(size == 0 ? 0 : 5), 0, size);
            assertThat(backend().gather(source, axis, index))
                    .isEqualTo(CPU.backend().gather(source, axis, index));
            assertThat(backend().indexSelect(source, axis, vector))
                    .isEqualTo(CPU.backend().indexSelect(source, axis, vector));
        }
    }

    @Test
    void sortsAndSelectionsEqualTheCpus() {
        for (int seed = 0; seed < Math.max(40, tries()); seed++) {
            RandomValues random = new RandomValues(seed);
            Shape shape = random.shape().append(1 + random.below(3));
            int axis = random.below(shape.rank());
            Tensor values = random.tensor(random.dtype(), shape);
            boolean descending = seed % 2 == 0;
            long limit = seed % 3 == 0 ? random.below(4) : Long.MAX_VALUE;
            assertSame(seed, backend -> backend.sortOrder(values, axis, descending, limit));
            if (seed < tries()) {
                Tensor mask = random.tensor(DType.BOOL, shape);
                assertSame(seed, backend -> backend.compact(values, mask));
            }
        }
    }

    @Test
    void scattersAndSearchesEqualTheCpus() {
        for (int seed = 0; seed < Math.max(40, tries()); seed++) {
            RandomValues random = new RandomValues(seed);
            Shape shape = random.shape().append(1 + random.below(3));
            DType wide = seed % 2 == 0 ? DType.INT64 : DType.FLOAT64;
            int axis = random.below(shape.rank());
            int size = 1 + random.below(6);
            Tensor values = random.whole(wide, shape, 1, 100);
            Tensor index = random.whole(DType.INT64, shape, 0, size);
            assertSame(seed, backend -> backend.scatterSum(values, axis, index, size));

            Tensor edges = CPU.fetch(CPU.sort(Node.of(random.tensor(wide, Shape.of(3, size - 1))), 1, false, size)
                    .values());
            Tensor sought = Indexing.concatenate(List.of(edges, random.tensor(wide, Shape.of(3, 30))), 1);
            assertSame(seed, backend -> backend.countAtMost(edges, sought));
        }
    }

    @Test
    void runningSumsHaveTheCpusBits() {
        assumeTrue(primitives().containsAll(ColumnLowering.BEYOND_CUDF), "they need a kernel");
        for (int seed = 0; seed < tries(); seed++) {
            RandomValues random = new RandomValues(seed);
            Tensor values = random.tensor(seed % 2 == 0 ? DType.INT64 : DType.FLOAT64, Shape.of(3, 9, 4));
            int axis = seed % 3;
            assertSame(seed, backend -> backend.cumulative(Reduction.SUM, values, axis));
            assertSame(seed, backend -> backend.cumulative(Reduction.PRODUCT, values, axis));
        }
    }

    @Test
    void aScatterKeepsTheSignOfZero() {
        Tensor values = Tensor.of(new double[] {-0.0, -0.0, 0.0, -0.0, 1, -1, -Double.MIN_VALUE});
        assertSame(0, backend -> backend.scatterSum(values, 0, Tensor.of(new long[] {0, 0, 1, 1, 2, 2, 3}), 5));
    }

    private void assertSame(int seed, Function<Backend, Tensor> call) {
        assertThat(call.apply(backend())).as("seed %d", seed).isEqualTo(call.apply(CPU.backend()));
    }

    @Test
    void integerDivisionIsCheckedAndWrapsAround() {
        Node lowest = Node.of(Tensor.of(new long[] {Long.MIN_VALUE, 7}));
        assertThat(gpu().fetch(lowest.over(Node.of(Tensor.of(new long[] {-1, 2}))))
                        .toLongArray())
                .containsExactly(Long.MIN_VALUE, 3);
        assertThatThrownBy(() -> gpu().fetch(lowest.over(Node.of(Tensor.of(new long[] {1, 0})))))
                .isInstanceOfSatisfying(
                        TensorException.class, error -> assertThat(error.kind()).isEqualTo(Kind.ZERO_DIVISION));
    }

    protected LocalEngine gpu() {
        return new LocalEngine(backend());
    }
}
