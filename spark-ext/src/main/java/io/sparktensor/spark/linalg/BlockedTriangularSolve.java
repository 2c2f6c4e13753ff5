package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.TriangularSystems;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.Settings;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Forward and back substitution with distributed right-hand sides. For each k in the sweep's order, in one job:
 *
 * <pre>
 * X(k,j) = inv(T(k,k)) B(k,j)
 * B(i,j) = B(i,j) - T(i,k) X(k,j)      for the rows i that are not solved yet
 * </pre>
 *
 * Each job also picks the next panel out of T, so that no task fetches more of T than it uses.
 */
public final class BlockedTriangularSolve {
    private BlockedTriangularSolve() {}

    /** Returns {@code inv(A) B} for a triangle of A. */
    public static Blocks solve(Triangle triangle, Blocks a, Blocks b) {
        return solve(a, b, Sweep.with(triangle));
    }

    /** Applies sweeps with triangles of one matrix to B, one after another. */
    static Blocks solve(Blocks a, Blocks b, Sweep... sweeps) {
        int size = TileLayout.tileSize(a);
        Grid grid = gridFor(b, size);
        boolean oneTask = Settings.of(a.spark()).fitsOneTask(b.bytes())
                && (size >= a.shape().size(0) || Sessions.sharesMemory(a.spark(), a.bytes()));
        TileLayout layout = oneTask
                ? new TileLayout(b.dtype(), grid, Placement.ranges(grid.blockCount(), 1))
                : TileLayout.onMesh(a.spark(), b.dtype(), grid);
        Region needed = Region.union(Stream.of(sweeps)
                .map(sweep -> Region.triangle(sweep.stored().isUpper()))
                .toArray(Region[]::new));
        try (TileRun run = new TileRun(a.spark(), "triangular solve")) {
            Tiles t = run.view(a, Grid.regular(a.shape(), size, size), needed);
            List<Tiles> solved = List.of();
            List<Tiles> earlier = new ArrayList<>();
            for (Sweep sweep : sweeps) {
                Tiles rest = solved.isEmpty() ? run.load(b, layout, Region.ALL) : run.join(layout, solved);
                Tiles matrix = sweep.transposed() ? t.transposed() : t;
                earlier.addAll(solved);
                solved = oneTask ? inOneTask(run, sweep, matrix, rest) : inSteps(run, sweep, matrix, rest);
            }
            return run.result(layout, solved, earlier);
        }
    }

    /** Returns the tiles for right-hand sides of a system with tiles of some size. */
    static Grid gridFor(Blocks b, int size) {
        long own = Math.min(Blocking.TILE, b.grid().largestBlock().size(1));
        return Grid.regular(b.shape(), size, Math.max(size, own));
    }

    /** Returns the tile rows of X. */
    private static List<Tiles> inSteps(TileRun run, Sweep sweep, Tiles t, Tiles b) {
        int steps = t.layout().rows();
        Tiles[] solved = new Tiles[steps];
        Tiles panel = panel(run, sweep, t, sweep.row(0, steps));
        run.compute("first panel", panel);
        Tiles rest = b;
        List<Tiles> stale = List.of();
        for (int step = 0; step < steps; step++) {
            int k = sweep.row(step, steps);
            solved[k] = solveRow(run, sweep, panel, rest, k);
            Tiles next = panel(run, sweep, t, sweep.row(step + 1, steps));
            run.compute("panel " + (step + 1) + " of " + steps, rest, solved[k], next);
            stale.forEach(run::release);
            stale = List.of(rest, panel);
            rest = step + 1 < steps ? update(run, sweep, panel, rest, solved[k], k) : rest;
            panel = next;
        }
        stale.forEach(run::release);
        return List.of(solved);
    }

    private static Tiles panel(TileRun run, Sweep sweep, Tiles t, int k) {
        return run.select(
                t, Region.column(k).and(Region.triangle(sweep.triangle().isUpper())));
    }

    private static Tiles solveRow(TileRun run, Sweep sweep, Tiles t, Tiles b, int k) {
        return run.eachTile(b.layout(), Region.row(k), (i, j) -> solveTile(sweep, t, k, b.get(k, j)), b, t);
    }

    private static Tiles update(TileRun run, Sweep sweep, Tiles t, Tiles b, Tiles x, int k) {
        return run.eachColumn(
                b.layout(),
                sweep.after(k),
                (rows, j) -> TrailingUpdate.subtract(rows, i -> b.get(i, j), i -> t.get(i, k), x.get(k, j)),
                b,
                t,
                x);
    }

    /** The same arithmetic in one job, for a few right-hand sides of a matrix that one task can reach at no cost. */
    private static List<Tiles> inOneTask(TileRun run, Sweep sweep, Tiles t, Tiles b) {
        TileRun.ColumnFunction substitute = (rows, j) -> {
            Tensor[] x = IntStream.of(rows).mapToObj(i -> b.get(i, j)).toArray(Tensor[]::new);
            for (int step = 0; step < rows.length; step++) {
                int k = sweep.row(step, rows.length);
                x[k] = solveTile(sweep, t, k, x[k]);
                int[] rest = IntStream.of(rows)
                        .filter(i -> sweep.after(k).contains(i, j))
                        .toArray();
                Iterator<Tensor> updated = TrailingUpdate.subtract(rest, i -> x[i], i -> t.get(i, k), x[k])
                        .iterator();
                IntStream.of(rest).forEach(i -> x[i] = updated.next());
            }
            return List.of(x);
        };
        Tiles solved = run.eachColumn(b.layout(), Region.ALL, substitute, b, t);
        run.compute("substituting", solved);
        run.release(b);
        return List.of(solved);
    }

    private static Tensor solveTile(Sweep sweep, Tiles t, int k, Tensor b) {
        return TriangularSystems.solve(
                sweep.triangle(), t.get(k, k), b, t.layout().top(k));
    }
}
