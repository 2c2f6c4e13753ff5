package io.sparktensor.spark.distributed;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Engine;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.RowKeys;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Plans the primitives on distributed tensors. A call starts no job, except where the plan depends on the data: {@link
 * #fetch}, {@link #compact}, and the routing of an index through a shuffle.
 */
public final class ClusterEngine implements Engine {
    private final SparkSession spark;
    private final Settings settings;
    private final @Nullable MatrixAlgorithms matrices;

    public ClusterEngine(SparkSession spark, @Nullable MatrixAlgorithms matrices) {
        this.spark = spark;
        this.settings = Settings.of(spark);
        this.matrices = matrices;
    }

    public SparkSession spark() {
        return spark;
    }

    public Settings settings() {
        return settings;
    }

    @Nullable
    MatrixAlgorithms matrices() {
        return matrices;
    }

    /** Returns a value's blocks, with its keys, in the grid of its largest distributed source. */
    public Blocks blocks(Node value) {
        Layout layout = Layout.of(spark, value);
        return blocks(value, layout.grid(), layout.placement());
    }

    public Blocks blocks(Node value, Grid grid) {
        return blocks(value, grid, Layout.of(spark, value).placementFor(grid));
    }

    public Blocks blocks(Node value, Grid grid, Placement placement) {
        return Elementwise.blocks(this, value, grid, placement).withKeys(Keys.of(value));
    }

    /** Returns the grid that {@link #blocks(Node)} would have. */
    public Grid grid(Node value) {
        return Layout.of(spark, value).grid();
    }

    @Override
    public Tensor fetch(Node value) {
        return value.rank() == 0 && value.constantValue() != null
                ? LocalEngine.cpu().fetch(value)
                : blocks(value).collect("fetch");
    }

    @Override
    public Node materialize(Node value) {
        return Node.of(blocks(value));
    }

    @Override
    public Node reduce(Reduction reduction, Node value, int... axes) {
        return keyed(Reductions.reduce(this, reduction, value, axes), Keys.without(Keys.of(value), axes));
    }

    @Override
    public Node permute(Node value, int... order) {
        if (isView(value)) {
            return LocalEngine.cpu().permute(value, order);
        }
        return keyed(Rearranging.permute(this, value, order), Keys.selected(Keys.of(value), order));
    }

    @Override
    public Node reshape(Node value, Shape shape) {
        if (isUniform(value)) {
            return uniform(value, shape);
        }
        if (isView(value)) {
            return LocalEngine.cpu().reshape(value, shape);
        }
        return keyed(Reshaping.reshape(this, value, shape), Keys.reshaped(Keys.of(value), value.shape(), shape));
    }

    @Override
    public Node slice(Node value, int axis, long start, long length, long step) {
        if (length == 0 || isUniform(value)) {
            return uniform(value, value.shape().with(axis, length));
        }
        if (isView(value)) {
            return LocalEngine.cpu().slice(value, axis, start, length, step);
        }
        return keyed(Rearranging.slice(this, value, axis, start, length, step), Keys.without(Keys.of(value), axis));
    }

    @Override
    public Node concatenate(List<Node> values, int axis) {
        List<Node> parts = values.stream().filter(value -> !isEmpty(value)).toList();
        if (parts.isEmpty()) {
            long size =
                    values.stream().mapToLong(value -> value.shape().size(axis)).sum();
            return uniform(values.get(0), values.get(0).shape().with(axis, size));
        }
        if (parts.size() == 1) {
            return parts.get(0);
        }
        Map<Integer, RowKeys> keys =
                parts.stream().map(part -> Keys.without(Keys.of(part), axis)).reduce(Map.of(), Keys::merged);
        return keyed(Rearranging.concatenate(this, parts, axis), keys);
    }

    @Override
    public Node gather(String operator, Node source, int axis, Node index) {
        Map<Integer, RowKeys> keys = Keys.merged(Keys.without(Keys.of(source), axis), Keys.of(index));
        if (isEmpty(index) || isEmpty(source)) {
            Indices.check(this, operator, index, axis, source.shape().size(axis));
            return uniform(source, index.shape());
        }
        return keyed(Gathering.gather(this, operator, source, axis, index), keys);
    }

    @Override
    public Node indexSelect(String operator, Node source, int axis, Node index) {
        if (isEmpty(index) || isEmpty(source)) {
            Indices.check(this, operator, index, axis, source.shape().size(axis));
            return uniform(source, source.shape().with(axis, index.shape().count()));
        }
        Map<Integer, RowKeys> keys =
                Keys.merged(Keys.without(Keys.of(source), axis), Keys.shifted(Keys.of(index), axis));
        return keyed(Gathering.indexSelect(this, operator, source, axis, index), keys);
    }

    @Override
    public Node scatterSum(String operator, Node values, int axis, Node index, long size) {
        Map<Integer, RowKeys> keys = Keys.without(Keys.merged(Keys.of(values), Keys.of(index)), axis);
        if (isEmpty(index) || size == 0) {
            Indices.check(this, operator, index, axis, size);
            return Node.constant(Reduction.accumulator(values.dtype()), -0.0)
                    .expand(values.shape().with(axis, size));
        }
        return keyed(Scattering.scatterSum(this, operator, values, axis, index, size), keys);
    }

    @Override
    public Node compact(Node values, Node mask) {
        return Compaction.compact(this, values, mask);
    }

    @Override
    public Node cumulativeSum(Node value, int axis) {
        return isEmpty(value) ? value : keyed(Scanning.cumulativeSum(this, value, axis), Keys.of(value));
    }

    @Override
    public Sorted sort(Node value, int axis, boolean descending, long limit) {
        Shape shape = value.shape().with(axis, Math.min(limit, value.shape().size(axis)));
        if (shape.count() == 0) {
            return new Sorted(
                    uniform(value, shape), Node.constant(DType.INT64, 0).expand(shape));
        }
        Map<Integer, RowKeys> keys = Keys.without(Keys.of(value), axis);
        List<Blocks> sorted = Ordering.sort(this, value, new SortOrder(axis, descending, shape.size(axis)));
        return new Sorted(keyed(sorted.get(0), keys), keyed(sorted.get(1), keys));
    }

    @Override
    public Node countAtMost(Node edges, Node values) {
        if (isEmpty(edges) || isEmpty(values)) {
            return Node.constant(DType.INT64, 0).expand(values.shape());
        }
        Map<Integer, RowKeys> keys = Keys.merged(Keys.without(Keys.of(edges), 1), Keys.of(values));
        return keyed(Searching.countAtMost(this, edges, values), keys);
    }

    @Override
    public Node matmul(Node left, Node right) {
        Shape shape = Multiplying.shape(left.shape(), right.shape());
        if (isEmpty(left) || isEmpty(right)) {
            return Node.constant(left.dtype(), 0).expand(shape);
        }
        Map<Integer, RowKeys> keys = Keys.ofProduct(left, right, shape);
        return keyed(Multiplying.matmul(this, left, right), keys);
    }

    @Override
    public List<Node> perMatrix(MatrixKernel kernel, Shape batch, List<Node> operands) {
        return PerMatrix.apply(this, kernel, batch, operands);
    }

    private static Node keyed(Blocks blocks, Map<Integer, RowKeys> keys) {
        return Node.of(blocks.withKeys(keys));
    }

    private static boolean isEmpty(Node value) {
        return value.shape().count() == 0;
    }

    private static boolean isUniform(Node value) {
        return isEmpty(value) || value.constantValue() != null;
    }

    /** Returns a constant value under another shape; any other value stands for one whose elements do not matter. */
    private static Node uniform(Node value, Shape shape) {
        return Node.constant(value.dtype(), Objects.requireNonNullElse(value.constantValue(), Scalar.of(0)))
                .expand(shape);
    }

    /** A local operand is rearranged where it is, and so stays free to be broadcast. */
    private static boolean isView(Node value) {
        return value.source() instanceof Source.Local local && local.shape().equals(value.shape());
    }
}
