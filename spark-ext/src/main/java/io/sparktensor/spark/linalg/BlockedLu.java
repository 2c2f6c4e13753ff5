package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.lapack.Blas;
import io.sparktensor.lapack.Finite;
import io.sparktensor.lapack.LocalLu;
import io.sparktensor.lapack.Matrix;
import io.sparktensor.lapack.Pivots;
import io.sparktensor.lapack.Triangle;
import io.sparktensor.lapack.Workspace;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The right-looking LU factorization with partial pivoting over the whole panel, so that the pivots are LAPACK's. For
 * each k, in one job:
 *
 * <pre>
 * A(k:,j)    = P(k) A(k:,j)                 for j &gt; k
 * U(k,j)     = inv(L(k,k)) A(k,j)
 * A(i,j)     = A(i,j) - L(i,k) U(k,j)       for i &gt; k
 * P(k+1), L(k+1:,k+1), U(k+1,k+1) = lu(A(k+1:,k+1))
 * </pre>
 *
 * A task owns whole columns of tiles. Row exchanges then stay inside it, only the panel moves, and the next panel is
 * factored while the other columns are still being updated.
 */
public final class BlockedLu {
    /** Tiles shrink until a panel has at most so many elements, but not below a width at which gemm is still fast. */
    private static final long PANEL_ELEMENTS = 1 << 25;

    private static final int NARROWEST_PANEL = 64;
    private static final long LARGEST_PANEL_BYTES = 1L << 30;

    private BlockedLu() {}

    /** Factors a matrix of any shape. A zero pivot is no error: see {@link LuFactors#info}. */
    public static LuFactors factor(Blocks a, boolean pivot) {
        int size = tileSize(a);
        TileLayout layout = TileLayout.byColumns(a.spark(), a.dtype(), Grid.regular(a.shape(), size, size));
        int steps = Math.min(layout.rows(), layout.columns());
        try (TileRun run = new TileRun(a.spark(), "lu")) {
            Tiles trailing = run.load(a, layout, Region.ALL);
            Tiles norms = columnNorms(run, trailing);
            Tiles[] panels = new Tiles[steps];
            List<Tiles> rows = new ArrayList<>();
            panels[0] = factorPanel(run, trailing, 0, pivot);
            run.compute("panel 1 of " + steps, norms, panels[0]);
            for (int k = 0; k < steps && k + 1 < layout.columns(); k++) {
                Tiles updated = update(run, trailing, panels[k], k);
                rows.add(run.select(updated, Region.row(k)));
                if (k + 1 < steps) {
                    panels[k + 1] = factorPanel(run, updated, k + 1, pivot);
                    run.compute("panel " + (k + 2) + " of " + steps, rows.get(k), panels[k + 1]);
                } else {
                    run.compute("last row", rows.get(k));
                }
                run.release(trailing);
                trailing = updated;
            }
            return finish(run, panels, rows, norms);
        }
    }

    private static int tileSize(Blocks a) {
        long rows = Math.max(1, a.shape().size(0));
        int size = (int) Math.min(TileLayout.tileSize(a), Math.max(NARROWEST_PANEL, PANEL_ELEMENTS / rows));
        if (rows * Math.min(size, a.shape().size(1)) * a.dtype().byteSize() > LARGEST_PANEL_BYTES) {
            throw Kind.LIMIT.error(
                    "%d rows are too many: a panel of %d columns is factored in one task, and may take 1 GiB",
                    rows, Math.min(size, a.shape().size(1)));
        }
        return size;
    }

    /** Refuses what is not finite, and leaves the 1-norm of each column of tiles in its first row. */
    private static Tiles columnNorms(TileRun run, Tiles a) {
        TileLayout layout = a.layout();
        TileRun.TileFunction norm = (first, j) -> {
            double[] sums = new double[layout.width(j)];
            for (int i = 0; i < layout.rows(); i++) {
                Norms.addColumns(a.get(i, j), sums);
                if (!Arrays.stream(sums).allMatch(Double::isFinite)) {
                    try (Workspace workspace = new Workspace(layout.dtype())) {
                        Finite.require(workspace.stage(a.get(i, j)), "A", layout.top(i), layout.left(j));
                    }
                }
            }
            return Tensor.of(new double[] {Arrays.stream(sums).max().orElse(0)});
        };
        return run.eachTile(layout, Region.row(0), norm, a);
    }

    /** The diagonal tile gets the panel's swaps, in rows of the whole matrix, as its attachment. */
    private static Tiles factorPanel(TileRun run, Tiles a, int k, boolean pivot) {
        TileLayout layout = a.layout();
        int top = (int) layout.top(k);
        TileRun.ColumnFunction factor = (rows, j) -> {
            try (Workspace workspace = new Workspace(layout.dtype())) {
                Matrix panel = workspace.spaced(layout.grid().shape().intSize(0) - top, layout.width(k));
                IntFunction<Matrix> tile = i -> panel.rows((int) layout.top(i) - top, layout.height(i));
                IntStream.of(rows).forEach(i -> tile.apply(i).load(a.get(i, k)));
                int[] swaps = LocalLu.factor(panel, pivot).swaps();
                List<Tensor> outputs = new ArrayList<>();
                IntStream.of(rows).forEach(i -> outputs.add(tile.apply(i).toTensor()));
                outputs.add(Tensor.of(IntStream.of(swaps).map(row -> row + top).toArray()));
                return outputs;
            }
        };
        return run.eachColumn(layout, Region.column(k).and(Region.from(k, k)), factor, a);
    }

    private static Tiles update(TileRun run, Tiles a, Tiles panel, int k) {
        TileLayout layout = a.layout();
        TileRun.ColumnFunction update = (rows, j) -> {
            int[] order = orderFrom(layout, k, Pivots.of(panel.attachment(k, k, 0)));
            TrailingUpdate.Stager exchanged = (workspace, i) -> RowPermutation.stage(workspace, a, i, j, order);
            try (Workspace workspace = new Workspace(layout.dtype())) {
                Matrix u = exchanged.stage(workspace, k);
                Blas.trsm(Triangle.UNIT_LOWER, workspace.stage(panel.get(k, k)).columns(0, u.rows()), u);
                List<Tensor> tiles = new ArrayList<>(List.of(u.toTensor()));
                int[] below = Arrays.copyOfRange(rows, 1, rows.length);
                tiles.addAll(TrailingUpdate.subtract(below, exchanged, i -> panel.get(i, k), u));
                return tiles;
            }
        };
        return run.eachColumn(layout, Region.from(k, k + 1), update, a, panel);
    }

    /** Applies to each panel of L the exchanges that came after it. */
    private static LuFactors finish(TileRun run, Tiles[] panels, List<Tiles> rows, Tiles norms) {
        TileLayout layout = norms.layout();
        int[] swaps =
                run.fetch("pivots", layout, Region.DIAGONAL, (k, j) -> panels[k].attachment(k, k, 0), panels).stream()
                        .flatMapToInt(part -> IntStream.of(Pivots.of(part)))
                        .toArray();
        double norm = run.fetch("norm", layout, norms.region(), norms::get, norms).stream()
                .mapToDouble(column -> column.get(0).asDouble())
                .max()
                .orElse(0);
        TileRun.ColumnFunction exchange = (below, k) -> {
            int first = (int) Math.min(swaps.length, layout.top(k + 1));
            int[] order = orderFrom(layout, k + 1, Arrays.copyOfRange(swaps, first, swaps.length));
            return IntStream.of(below)
                    .mapToObj(i -> RowPermutation.tile(panels[k], i, k, order))
                    .toList();
        };
        Tiles lower = run.eachColumn(layout, (i, j) -> i > j, exchange, panels);
        run.compute("exchanging the rows of L", lower);
        List<Tiles> parts = new ArrayList<>(List.of(lower));
        Collections.addAll(parts, panels);
        parts.addAll(rows);
        return new LuFactors(run.result(layout, parts), swaps, norm);
    }

    /** Returns the order of all rows after swaps that start at a tile row. */
    private static int[] orderFrom(TileLayout layout, int k, int[] swaps) {
        int[] all = IntStream.concat(IntStream.rangeClosed(1, (int) layout.top(k)), IntStream.of(swaps))
                .toArray();
        return Pivots.rowOrder(all, layout.grid().shape().intSize(0));
    }
}
