package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Finite;
import io.sparktensor.linalg.LocalLu;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.tile.Checkpoint;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
 * factored while the other columns are still being updated. A panel that is too large for one task goes to {@link TournamentLu}.
 */
public final class BlockedLu {
    /** Tiles shrink until a panel has at most so many elements, but not below a width at which gemm is still fast. */
    private static final long PANEL_ELEMENTS = 1 << 25;

    private static final int NARROWEST_PANEL = 64;

    private BlockedLu() {}

    /** Factors a matrix of any shape. A zero pivot is no error: see {@link LuFactors#info}. */
    public static LuFactors factor(Blocks a, boolean pivot) {
        if (needsTournament(a)) {
            return TournamentLu.factor(a, pivot);
        }
        int size = tileSize(a);
        TileLayout layout = TileLayout.byColumns(a.spark(), a.dtype(), Grid.regular(a.shape(), size, size));
        try (TileRun run = new TileRun(a.spark(), "lu")) {
            Tiles input = run.load(a, layout, Region.ALL);
            double norm = norm(run, input);
            Checkpoint.Parts shape =
                    new Checkpoint.Parts(BlockedLu::part, count -> Region.from(count / 2, count / 2 + 1));
            String name = pivot ? "lu" : "lu-unpivoted";
            return finish(run, Checkpoint.around(run, name, input, shape, saved -> eliminate(run, saved, pivot)), norm);
        }
    }

    /** Returns the panels and the rows of U in turn: see {@link #part}. */
    private static List<Tiles> eliminate(TileRun run, Checkpoint checkpoint, boolean pivot) {
        List<Tiles> parts = new ArrayList<>(checkpoint.finished());
        Tiles a = checkpoint.trailing();
        int steps = Math.min(a.layout().rows(), a.layout().columns());
        if (parts.isEmpty()) {
            parts.add(factorPanel(run, a, 0, pivot));
        }
        int first = parts.size() / 2;
        Tiles panel = run.share(part(2 * first), List.of(parts.get(2 * first)));
        run.compute("panel " + (first + 1) + " of " + steps, panel);
        for (int k = first; k < steps && k + 1 < a.layout().columns(); k++) {
            Tiles[] used = {a, panel};
            a = update(run, a, panel, k);
            Tiles row = run.select(a, Region.row(k));
            parts.add(row);
            if (k + 1 < steps) {
                parts.add(factorPanel(run, a, k + 1, pivot));
                panel = run.share(part(2 * k + 2), List.of(parts.get(2 * k + 2)));
                run.compute("panel " + (k + 2) + " of " + steps, row, panel);
                checkpoint.offer(parts, a);
            } else {
                run.compute("last row", row);
            }
            run.release(used);
        }
        return parts;
    }

    /** Panel k has the number 2k, and the row of U to its right the next. */
    private static Region part(int number) {
        int k = number / 2;
        return number % 2 == 0 ? (i, j) -> j == k && i >= k : (i, j) -> i == k && j > k;
    }

    static boolean needsTournament(Blocks a) {
        return a.shape().size(0) * Math.min(tileSize(a), a.shape().size(1)) > PANEL_ELEMENTS;
    }

    private static int tileSize(Blocks a) {
        return (int) Math.min(
                TileLayout.tileSize(a),
                Math.max(NARROWEST_PANEL, PANEL_ELEMENTS / Math.max(1, a.shape().size(0))));
    }

    /** Refuses what is not finite, and returns the 1-norm. */
    private static double norm(TileRun run, Tiles a) {
        TileLayout layout = a.layout();
        TileRun.TileFunction norm = (first, j) -> {
            double[] sums = new double[layout.width(j)];
            for (int i = 0; i < layout.rows(); i++) {
                addMagnitudes(a.get(i, j), sums);
                if (!Arrays.stream(sums).allMatch(Double::isFinite)) {
                    try (Workspace workspace = new Workspace(layout.dtype())) {
                        Finite.require(workspace.stage(a.get(i, j)), "A", layout.top(i), layout.left(j));
                    }
                }
            }
            return Tensor.of(new double[] {Arrays.stream(sums).max().orElse(0)});
        };
        return run.fetch("norm", layout, Region.row(0), norm, a).stream()
                .mapToDouble(column -> column.get(0).asDouble())
                .max()
                .orElse(0);
    }

    private static void addMagnitudes(Tensor tile, double[] sums) {
        double[] row = new double[sums.length];
        for (int r = 0; r < tile.shape().size(0); r++) {
            Matrices.readRows(tile, r, 1, row, 0, row.length);
            for (int c = 0; c < row.length; c++) {
                sums[c] += Math.abs(row[c]);
            }
        }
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
        return run.eachColumn(layout, part(2 * k), factor, a);
    }

    private static Tiles update(TileRun run, Tiles a, Tiles panel, int k) {
        TileLayout layout = a.layout();
        TileRun.ColumnFunction update = (rows, j) -> {
            int[] order = orderFrom(layout, k, Pivots.of(panel.attachment(k, k, 0)));
            try (Workspace workspace = new Workspace(layout.dtype())) {
                Matrix u = RowPermutation.stage(workspace, a, k, j, order);
                Blas.trsm(Triangle.UNIT_LOWER, workspace.stage(panel.get(k, k)).columns(0, u.rows()), u);
                List<Tensor> tiles = new ArrayList<>(List.of(u.toTensor()));
                for (int i = k + 1; i < layout.rows(); i++) {
                    try (Workspace own = workspace.nested()) {
                        Matrix tile = RowPermutation.stage(own, a, i, j, order);
                        Blas.gemm(-1, own.stage(panel.get(i, k)), u, 1, tile);
                        tiles.add(tile.toTensor());
                    }
                }
                return tiles;
            }
        };
        return run.eachColumn(layout, Region.from(k, k + 1), update, a, panel);
    }

    /** Applies to each panel of L the exchanges that came after it. */
    private static LuFactors finish(TileRun run, List<Tiles> parts, double norm) {
        Tiles[] panels = IntStream.range(0, (parts.size() + 1) / 2)
                .mapToObj(k -> parts.get(2 * k))
                .toArray(Tiles[]::new);
        TileLayout layout = panels[0].layout();
        int[] swaps =
                run.fetch("pivots", layout, Region.DIAGONAL, (k, j) -> panels[k].attachment(k, k, 0), panels).stream()
                        .flatMapToInt(part -> IntStream.of(Pivots.of(part)))
                        .toArray();
        TileRun.ColumnFunction exchange = (below, k) -> {
            int first = (int) Math.min(swaps.length, layout.top(k + 1));
            int[] order = orderFrom(layout, k + 1, Arrays.copyOfRange(swaps, first, swaps.length));
            return IntStream.of(below)
                    .mapToObj(i -> RowPermutation.tile(panels[k], i, k, order))
                    .toList();
        };
        Tiles lower = run.eachColumn(layout, (i, j) -> i > j, exchange, panels);
        run.compute("exchanging the rows of L", lower);
        return new LuFactors(
                run.result(
                        layout, Stream.concat(Stream.of(lower), parts.stream()).toList()),
                swaps,
                norm);
    }

    /** Returns the order of all rows after swaps that start at a tile row. */
    private static int[] orderFrom(TileLayout layout, int k, int[] swaps) {
        int[] all = IntStream.concat(IntStream.rangeClosed(1, (int) layout.top(k)), IntStream.of(swaps))
                .toArray();
        return Pivots.rowOrder(all, layout.grid().shape().intSize(0));
    }
}
