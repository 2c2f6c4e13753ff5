package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.core.Window;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.List;
import java.util.function.BiConsumer;

/** Moves the rows of a matrix, as pivoting asks: row r of the result is row {@code order[r]}. */
final class RowPermutation {
    private RowPermutation() {}

    /** Returns B with its rows in an order, in the tiles that a solve with A uses. */
    static Blocks apply(Blocks a, Blocks b, int[] order) {
        Grid grid = BlockedTriangularSolve.gridFor(b, TileLayout.tileSize(a));
        TileLayout layout = TileLayout.byColumns(b.spark(), b.dtype(), grid);
        try (TileRun run = new TileRun(b.spark(), "row exchanges")) {
            Tiles rows = run.load(b, layout, Region.ALL);
            Tiles moved = run.eachTile(layout, Region.ALL, (i, j) -> tile(rows, i, j, order), rows);
            run.compute("moving rows", moved);
            return run.result(layout, List.of(moved));
        }
    }

    /** Returns the identity of A's size with its rows in an order. */
    static Blocks ofIdentity(Blocks a, int[] order) {
        int size = TileLayout.tileSize(a);
        return Blocks.read(a.spark(), "identity", new Identity(a.dtype(), order), Grid.regular(a.shape(), size, size));
    }

    /** Returns a tile of the result, in a task that owns the column. */
    static Tensor tile(Tiles source, int i, int j, int[] order) {
        TileLayout layout = source.layout();
        Tensor tile = Tensor.zeros(layout.dtype(), layout.height(i), layout.width(j));
        forEachRun(
                source,
                i,
                j,
                order,
                (first, rows) -> Storage.copy(
                        rows, Views.slice(tile, 0, first, rows.shape().size(0), 1)));
        return tile;
    }

    /** Stages a tile of the result, so that exchanging its rows costs no pass of its own. */
    static Matrix stage(Workspace workspace, Tiles source, int i, int j, int[] order) {
        Matrix tile = workspace.spacedRowMajor(
                source.layout().height(i), source.layout().width(j));
        forEachRun(
                source,
                i,
                j,
                order,
                (first, rows) -> tile.rows(first, rows.shape().intSize(0)).load(rows));
        return tile;
    }

    /** Gives each run of rows that stay together, with its position in the tile. */
    private static void forEachRun(Tiles source, int i, int j, int[] order, BiConsumer<Integer, Tensor> action) {
        TileLayout layout = source.layout();
        int top = (int) layout.top(i);
        for (int first = 0; first < layout.height(i); ) {
            int from = order[top + first];
            int home = layout.grid().segmentAt(0, from);
            long most = Math.min(layout.height(i) - first, layout.top(home) + layout.height(home) - from);
            int count = 1;
            while (count < most && order[top + first + count] == from + count) {
                count++;
            }
            action.accept(first, Views.slice(source.get(home, j), 0, from - layout.top(home), count, 1));
            first += count;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Identity(DType dtype, int[] order) implements Source.Portable {
        @Override
        public Shape shape() {
            return Shape.of(order.length, order.length);
        }

        @Override
        public Tensor read(Window window) {
            Tensor tile = Storage.allocate(dtype, window.shape());
            for (int row = 0; row < window.shape().size(0); row++) {
                long column = order[(int) window.start(0) + row] - window.start(1);
                if (column >= 0 && column < window.shape().size(1)) {
                    Storage.set(tile, (int) window.shape().position(row, column), Scalar.of(1));
                }
            }
            return tile;
        }
    }
}
