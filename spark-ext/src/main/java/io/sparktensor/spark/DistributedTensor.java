package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.DimensionNames;
import io.sparktensor.core.LazyTensor;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorOperators;
import io.sparktensor.core.TensorValue;
import io.sparktensor.local.Backends;
import io.sparktensor.ops.TensorKind;
import io.sparktensor.ops.Value;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.DriverLimits;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.RowKeys;
import io.sparktensor.spark.distributed.ClusterEngine;
import io.sparktensor.spark.distributed.Keys;
import io.sparktensor.spark.distributed.MatrixAlgorithms;
import io.sparktensor.spark.io.table.ToColumn;
import io.sparktensor.spark.linalg.Algorithms;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.Plans;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * A tensor of any size, cut into a grid of blocks that lie on a Spark cluster. It has the operators of a local {@link
 * Tensor}, and takes local tensors and numbers as operands.
 *
 * <pre>{@code
 * DistributedTensor x = Tensors.randn(spark, DType.FLOAT32, Shape.of(10_000_000, 256), 7);
 * Tensor means = x.relu().mul(2).mean(0).collect();   // one pass over x
 * }</pre>
 *
 * <p>Operators are lazy: they check dtypes and shapes at once, and compute when an action such as {@link #collect} asks.
 * Those whose result's shape, or plan, depends on the data run a job when they are called. The elements never change.
 * The object lives on the driver, and may be shared between its threads.
 */
public final class DistributedTensor implements TensorOperators<DistributedTensor> {
    private static final MatrixAlgorithms MATRICES = new Algorithms();

    private final SparkSession spark;
    private final List<String> names;

    /** What made this tensor, for the Spark UI. */
    private final String operator;

    /** Becomes the node of this tensor's blocks when they are persisted, so that later operators read those. */
    private volatile Node node;

    private DistributedTensor(SparkSession spark, String operator, Node node, List<String> names) {
        Sessions.context(spark);
        this.spark = spark;
        this.operator = operator;
        this.node = node;
        this.names = names;
    }

    static DistributedTensor of(Blocks blocks) {
        return of(blocks, List.of());
    }

    static DistributedTensor of(Blocks blocks, List<String> names) {
        return new DistributedTensor(blocks.spark(), blocks.step(), Node.of(blocks), List.copyOf(names));
    }

    static DistributedTensor of(SparkSession spark, Node node) {
        return of(spark, "tensor", node);
    }

    static DistributedTensor of(SparkSession spark, String operator, Node node) {
        return new DistributedTensor(spark, operator, node, List.of());
    }

    /** Returns the session that computes this tensor, and whose settings its operators use. */
    public SparkSession spark() {
        return spark;
    }

    @Override
    public DType dtype() {
        return node.dtype();
    }

    @Override
    public Shape shape() {
        return node.shape();
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public DistributedTensor withNames(String... names) {
        return new DistributedTensor(spark, operator, node, List.of(DimensionNames.checked(shape(), names)));
    }

    @Override
    public List<Object> call(String operator, @Nullable Object... arguments) {
        return Actions.described(
                spark.sparkContext(), operator, () -> new Lowering(engine(), operator).call(operator, arguments));
    }

    /**
     * Computes this tensor and returns it as a local one.
     *
     * @throws TensorException before any work, if it is larger than {@code spark.driver.maxResultSize} or a third of the
     *     driver's heap
     */
    public Tensor collect() {
        DriverLimits.requireCollectable(spark, dtype(), shape());
        return blocks().collect("collect " + operator).withNames(names.toArray(String[]::new));
    }

    /**
     * Returns a lazy DataFrame with one row for each position of the first dimension: its key, or its number from 0 if
     * the rows have no keys, and its elements. Those are nested arrays, or a struct where arrays would lose the dtype, a
     * size or a name.
     */
    public Dataset<Row> toColumn(String key, String column) {
        return ToColumn.write(blocks(), names, key, column);
    }

    /** Keeps this tensor once it is computed, in memory and on disk what does not fit, for the operators called later. */
    public DistributedTensor persist() {
        return persist(StorageLevel.MEMORY_AND_DISK());
    }

    /** As {@link #persist()}, at any of Spark's storage levels. */
    public synchronized DistributedTensor persist(StorageLevel level) {
        Blocks blocks = blocks();
        blocks.persist(level);
        node = Node.of(blocks);
        return this;
    }

    /** Persists this tensor, unless it is persisted, and computes it now. */
    public DistributedTensor compute() {
        Tensors.compute(this);
        return this;
    }

    /** Frees what was persisted. The tensor stays usable, and is computed again when it is needed. */
    public DistributedTensor unpersist() {
        // Also blocks that are not persisted: the result of a factorization frees its panels this way.
        if (node.source() instanceof Blocks blocks && blocks.shape().equals(shape())) {
            blocks.unpersist();
        }
        return this;
    }

    public boolean isPersisted() {
        return node.source() instanceof Blocks blocks && blocks.shape().equals(shape()) && blocks.isPersisted();
    }

    /**
     * Computes this tensor now, and returns a persisted copy that has forgotten how it was made, which keeps the plans of
     * a long loop short. The copy is saved in Spark's checkpoint directory. If none is set it lives on the executors
     * alone, and is lost with one of them or by {@link #unpersist}.
     */
    public DistributedTensor checkpoint() {
        return of(blocks().checkpoint("checkpoint " + operator), names);
    }

    /**
     * Returns this tensor in blocks of the given sizes. The last size serves any further dimensions; with none, the
     * blocks are the default for this shape.
     */
    public DistributedTensor rechunk(long... blockSizes) {
        return of(blocks(Blocking.requested(shape(), blockSizes)), names);
    }

    /** Returns the sizes of the blocks along one dimension, which add up to its size. */
    public long[] blockSizes(int dim) {
        shape().size(dim);
        int axis = Math.floorMod(dim, shape().rank());
        Grid grid = engine().grid(node);
        return IntStream.range(0, grid.segments(axis))
                .mapToLong(segment -> grid.extent(axis, segment))
                .toArray();
    }

    /** Returns this tensor without its row keys, so that it meets any other by position. */
    public DistributedTensor withoutKeys() {
        return keys().isEmpty() ? this : of(blocks().withKeys(Map.of()), names);
    }

    /** Applies a function that keeps the dtype and shape of each block. */
    public DistributedTensor mapBlocks(BlockFunction function) {
        return mapBlocks(dtype(), function);
    }

    /** Applies a function that keeps the shape of each block, and gives another dtype. */
    public DistributedTensor mapBlocks(DType result, BlockFunction function) {
        Blocks blocks = blocks();
        return of(
                UserFunctions.map("mapBlocks", blocks, result, blocks.grid(), function)
                        .withKeys(blocks.keys()),
                names);
    }

    /** Applies a function to blocks of whole rows, which gives as many rows of some dtype and shape. */
    public DistributedTensor mapRows(DType result, Shape row, BlockFunction function) {
        return of(UserFunctions.mapRows("mapRows", this, result, row, function));
    }

    /** As {@link #mapRows}, with the rows as Arrow record batches. */
    public DistributedTensor mapBatches(DType result, Shape row, BatchFunction function) {
        return of(UserFunctions.mapRows("mapBatches", this, result, row, UserFunctions.overBatches(function)));
    }

    /** Returns the plan of this tensor: one line for each pass, with its fused steps and its grid, and each shuffle. */
    public String explain() {
        return Plans.explain(blocks().rdd().rdd());
    }

    /** Returns {@code "cpu"}, {@code "gpu"} or {@code "mixed"}: the back end of this session. */
    public String backend() {
        return Backends.resolve(Settings.of(spark).backend());
    }

    @Override
    public String toString() {
        return "distributed " + dtype() + " " + shape() + " in " + engine().grid(node);
    }

    Node node() {
        return node;
    }

    String operator() {
        return operator;
    }

    ClusterEngine engine() {
        return new ClusterEngine(spark, MATRICES);
    }

    Map<Integer, RowKeys> keys() {
        return Keys.of(node);
    }

    Blocks blocks() {
        return engine().blocks(node);
    }

    Blocks blocks(Grid grid) {
        return engine().blocks(node, grid);
    }

    Blocks blocks(Grid grid, Placement placement) {
        return engine().blocks(node, grid, placement);
    }

    /** One call of an operator. */
    private static final class Lowering implements TensorKind<DistributedTensor> {
        private final ClusterEngine engine;
        private final String operator;
        private Map<Integer, RowKeys> shuffledKeys = Map.of();

        Lowering(ClusterEngine engine, String operator) {
            this.engine = engine;
            this.operator = operator;
        }

        @Override
        public Engine engine() {
            return engine;
        }

        @Override
        public Value open(TensorValue<?> tensor) {
            if (tensor instanceof LazyTensor lazy) {
                return Value.of(lazy.evaluate());
            }
            DistributedTensor distributed = (DistributedTensor) tensor;
            if (operator.equals("par_shuffle")) {
                // The two tensors pair their rows, yet no primitive sees both.
                shuffledKeys = Keys.merged(shuffledKeys, Keys.selected(distributed.keys(), 0));
            }
            return new Value(distributed.node, distributed.names);
        }

        @Override
        public DistributedTensor close(Value result) {
            // Refuses rows of different keys now, and not at some later action.
            Keys.of(result.node());
            return new DistributedTensor(engine.spark(), operator, result.node(), result.names());
        }
    }
}
