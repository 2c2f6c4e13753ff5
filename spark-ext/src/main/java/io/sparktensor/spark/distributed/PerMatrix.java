package io.sparktensor.spark.distributed;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.local.MatrixBatches;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.RowKeys;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/** Applies a kernel to a batch: to small matrices in blocks of the batch, to large ones by the distributed algorithm. */
final class PerMatrix {
    /** The kernels whose first output has a row for each row of the first operand. */
    private static final Set<String> ROW_FOR_ROW = Set.of("qr", "svd", "geqrf", "orgqr", "cholesky", "cdist");

    private final ClusterEngine engine;
    private final MatrixKernel kernel;
    private final Shape batch;
    private final List<Node> operands;

    private PerMatrix(ClusterEngine engine, MatrixKernel kernel, Shape batch, List<Node> operands) {
        this.engine = engine;
        this.kernel = kernel;
        this.batch = batch;
        this.operands = operands;
    }

    static List<Node> apply(ClusterEngine engine, MatrixKernel kernel, Shape batch, List<Node> operands) {
        return new PerMatrix(engine, kernel, batch, operands).plan();
    }

    private List<Node> plan() {
        if (batch.count() == 0) {
            return kernel.outputs().stream()
                    .map(output -> Node.constant(output.dtype(), 0)
                            .expand(batch.append(output.shape().toArray())))
                    .toList();
        }
        Map<Integer, RowKeys> keys = sharedKeys();
        List<Blocks> outputs = (isLarge() ? oneByOne() : Optional.<List<Blocks>>empty()).orElseGet(this::inBlocks);
        List<Node> keyed = new ArrayList<>();
        for (Blocks output : outputs) {
            boolean sameRows = keyed.isEmpty()
                    && ROW_FOR_ROW.contains(kernel.operator())
                    && rows(output.shape()) == rows(operands.get(0).shape());
            keyed.add(Node.of(output.withKeys(sameRows ? keys : Keys.without(keys, batch.rank()))));
        }
        return keyed;
    }

    /** Returns the keys of the batch's axes and of the rows, which must agree wherever operands have as many. */
    private Map<Integer, RowKeys> sharedKeys() {
        Map<Integer, RowKeys> keys = Map.of();
        for (Node operand : operands) {
            int axes = batch.rank()
                    + (rows(operand.shape()) == rows(operands.get(0).shape()) ? 1 : 0);
            keys = Keys.merged(
                    keys,
                    Keys.selected(Keys.of(operand), IntStream.range(0, axes).toArray()));
        }
        return keys;
    }

    private long rows(Shape shape) {
        return shape.rank() > batch.rank() ? shape.size(batch.rank()) : -1;
    }

    /** The matrices of a batch keep the cores busy in single tasks, so they are cut only if a task cannot hold them. */
    private boolean isLarge() {
        long bytes = operands.stream()
                .mapToLong(operand -> own(operand).count() * operand.dtype().byteSize())
                .sum();
        long largestOutput = kernel.outputs().stream()
                .mapToLong(output -> output.shape().count() * output.dtype().byteSize())
                .reduce(0, Math::max);
        return !engine.settings().fitsOneTask(Math.max(bytes, largestOutput))
                && operands.stream().allMatch(operand -> own(operand).count() > 0)
                && (batch.count() == 1 || largestMatrix() > Placement.PARTITION_ELEMENTS / 2);
    }

    private Shape own(Node operand) {
        return operand.shape().range(batch.rank(), operand.rank());
    }

    private long largestMatrix() {
        return Stream.concat(
                        operands.stream().map(this::own),
                        kernel.outputs().stream().map(MatrixKernel.Output::shape))
                .mapToLong(Shape::count)
                .reduce(1, Math::max);
    }

    private Optional<List<Blocks>> oneByOne() {

        List<List<Blocks>> results = new ArrayList<>();
        for (long element = 0; element < batch.count(); element++) {
            long[] coordinates = batch.coordinates(element);
            List<Blocks> inputs = operands.stream()
                    .map(operand -> element(operand, coordinates))
                    .toList();
            Optional<List<Blocks>> outputs = distributed(inputs, coordinates);
            if (outputs.isEmpty() || batch.rank() == 0) {
                return outputs;
            }
            results.add(outputs.get());
        }
        return Optional.of(IntStream.range(0, kernel.outputs().size())
                .mapToObj(output -> stacked(
                        results.stream().map(result -> result.get(output)).toList()))
                .toList());
    }

    private Optional<List<Blocks>> distributed(List<Blocks> inputs, long[] element) {
        MatrixAlgorithms matrices = engine.matrices();
        try {
            return matrices == null ? Optional.empty() : matrices.apply(kernel, inputs);
        } catch (TensorException e) {
            throw element.length == 0 ? e : e.at("batch element " + Arrays.toString(element));
        }
    }

    private Blocks element(Node operand, long[] coordinates) {
        Node matrix = operand;
        for (int axis = 0; axis < coordinates.length; axis++) {
            matrix = batch.size(axis) == 1 ? matrix : engine.slice(matrix, axis, coordinates[axis], 1, 1);
        }
        return engine.blocks(batch.rank() == 0 ? matrix : engine.reshape(matrix, own(operand)));
    }

    private Blocks stacked(List<Blocks> matrices) {
        Shape shape = matrices.get(0).shape();
        List<Node> parts = matrices.stream()
                .map(matrix -> engine.reshape(Node.of(matrix), shape.padded(shape.rank() + 1)))
                .toList();
        return engine.blocks(engine.reshape(engine.concatenate(parts, 0), batch.append(shape.toArray())));
    }

    private List<Blocks> inBlocks() {
        long largest = largestMatrix();
        if (largest > Blocking.MAX_BLOCK_ELEMENTS) {
            throw Kind.LIMIT.error(
                    "%s runs each matrix in one task, which takes at most %d elements, not %d",
                    kernel.operator(), Blocking.MAX_BLOCK_ELEMENTS, largest);
        }
        Layout leading = operands.stream()
                .map(operand -> Layout.of(engine.spark(), operand))
                .reduce(Layout::heavier)
                .orElseThrow();
        int[] batchAxes = IntStream.range(0, batch.rank()).toArray();
        Grid units = Blocking.limited(
                leading.grid().select(batchAxes), Math.max(1, Layout.budget(leading.grid()) / largest));
        Placement placement = leading.placementFor(units.blockCount(), batch.count() * largest);
        Pass pass = new Pass(engine, placement);
        operands.forEach(
                operand -> pass.reading(operand, Grid.whole(operand.shape()).withAxes(batchAxes, units)));
        MatrixKernel applied = kernel;
        Settings settings = engine.settings();
        int count = operands.size();
        JavaRDD<Parcel> parcels = pass.run(kernel.operator(), unit -> {
            List<Tensor> tensors =
                    IntStream.range(0, count).mapToObj(unit::tensor).toList();
            return new Parcel(
                    unit.index(),
                    0,
                    settings.withTileAlgebra(() -> MatrixBatches.apply(applied, units.window(unit.index()), tensors)));
        });
        Results results = new Results(engine.spark(), placement, parcels);
        List<Blocks> outputs = new ArrayList<>();
        for (MatrixKernel.Output output : kernel.outputs()) {
            Grid grid = Grid.whole(batch.append(output.shape().toArray())).withAxes(batchAxes, units);
            outputs.add(results.blocks("output " + outputs.size(), outputs.size(), output.dtype(), grid));
        }
        return outputs;
    }
}
