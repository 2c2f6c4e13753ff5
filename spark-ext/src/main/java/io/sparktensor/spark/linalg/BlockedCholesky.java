package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.LocalCholesky;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.tile.Checkpoint;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * The right-looking Cholesky factorization on a 2-D block-cyclic layout. For each band K of a few columns of tiles:
 *
 * <pre>
 * for k in K, in one job each:
 *     L(k,k) = cholesky(A(k,k) - L(k,:) L(k,:)')                where : stands for the columns of K before k
 *     L(i,k) = (A(i,k) - L(i,:) L(k,:)') inv(L(k,k))'           for i &gt; k
 * A(i,j) = A(i,j) - L(i,K) L(j,K)'                              for i &gt;= j beyond K, in one more job
 * </pre>
 *
 * A wide band rewrites the trailing matrix less often, and a narrow one has work for more cores. The width does not change
 * the result, since each tile takes its updates one column at a time, in ascending order.
 */
public final class BlockedCholesky {
    private static final Region LOWER = Region.triangle(false);
    private static final int WIDEST_BAND = 4;

    /** Few tasks factor a band, so it may widen only while the trailing matrix holds most of the work. */
    private static final int TILES_PER_CORE_AND_COLUMN = 8;

    private BlockedCholesky() {}

    /** Returns L with {@code A = L L'}, or U with {@code A = U' U}. Only the same triangle of A is read. */
    public static Blocks factor(Blocks a, boolean upper) {
        return factor(a, upper, grid -> bandWidth(a, grid));
    }

    static Blocks factor(Blocks a, boolean upper, ToIntFunction<Grid> bandWidth) {
        int size = TileLayout.tileSize(a);
        Grid grid = Grid.regular(a.shape(), size, size);
        int width = bandWidth.applyAsInt(grid);
        TileLayout lower = TileLayout.inStrips(a.spark(), a.dtype(), grid, width);
        TileLayout layout = upper ? lower.transposed() : lower;
        try (TileRun run = new TileRun(a.spark(), "cholesky")) {
            Tiles stored = run.load(a, layout, Region.triangle(upper));
            Tiles input = upper ? stored.transposed(lower) : stored;
            Checkpoint.Parts shape = new Checkpoint.Parts(BlockedCholesky::panel, BlockedCholesky::trailing);
            List<Tiles> parts =
                    Checkpoint.around(run, "cholesky", input, shape, saved -> factorLower(run, saved, width));
            return run.result(
                    layout,
                    upper ? parts.stream().map(part -> part.transposed(layout)).toList() : parts);
        } catch (TensorException error) {
            throw error.kind() == Kind.NOT_POSITIVE_DEFINITE ? withCause(error, a, upper) : error;
        }
    }

    /** A band keeps the cores busy, and the strips that a task reads of it fit half of its heap. */
    private static int bandWidth(Blocks a, Grid grid) {
        long tileBytes = Math.max(1, grid.largestBlock().count() * a.dtype().byteSize());
        int forHeap = (int) Math.sqrt(Sessions.heapPerCore(a.spark()) / 2.0 / tileBytes) - 1;
        int forCores = grid.blockCount()
                / TILES_PER_CORE_AND_COLUMN
                / Sessions.context(a.spark()).defaultParallelism();
        return Math.max(1, Math.min(WIDEST_BAND, Math.min(forHeap, forCores)));
    }

    /** Returns the columns of L. */
    private static List<Tiles> factorLower(TileRun run, Checkpoint checkpoint, int width) {
        List<Tiles> columns = new ArrayList<>(checkpoint.finished());
        Tiles a = checkpoint.trailing();
        int steps = a.layout().rows();
        Tiles row = diagonalRow(run, a, List.of(), columns.size());
        run.compute(progress(columns.size(), steps), row);
        for (int k = columns.size(), first = k; k + 1 < steps; k++) {
            columns.add(column(run, a, columns.subList(first, k), row, k));
            List<Tiles> band = columns.subList(first, k + 1);
            Tiles solved = row;
            if ((k + 1) % width != 0) {
                row = diagonalRow(run, a, band, k + 1);
                run.compute(progress(k + 1, steps), columns.get(k), row);
            } else {
                Tiles shared = run.share(Region.box(k + 1, steps, first, k + 1), band);
                run.compute(progress(k, steps), columns.get(k), shared);
                Tiles updated = update(run, a, shared, first, k + 1);
                first = k + 1;
                row = diagonalRow(run, updated, List.of(), first);
                run.compute(progress(first, steps), updated, row);
                run.release(a, shared);
                a = updated;
                checkpoint.offer(columns, a);
            }
            run.release(solved);
        }
        columns.add(row);
        return columns;
    }

    /** Returns row k of L within its band: what the band's earlier columns hold of it, and the diagonal tile. */
    private static Tiles diagonalRow(TileRun run, Tiles a, List<Tiles> band, int k) {
        Tiles[] earlier = band.toArray(Tiles[]::new);
        int first = k - earlier.length;
        TileRun.TileFunction l = (i, j) -> earlier[j - first].get(i, j);
        TileRun.TileFunction tile = (i, j) -> j < k
                ? l.apply(i, j)
                : reduced(
                        a,
                        i,
                        j,
                        first,
                        k,
                        l,
                        rest -> LocalCholesky.factor(rest, a.layout().top(k)));
        return run.eachTile(a.layout(), Region.box(k, k + 1, first, k + 1), tile, reads(band, a))
                .copiedToReaders();
    }

    private static Tiles column(TileRun run, Tiles a, List<Tiles> band, Tiles row, int k) {
        Tiles[] earlier = band.toArray(Tiles[]::new);
        int first = k - earlier.length;
        TileRun.TileFunction l = (i, j) -> (i == k ? row : earlier[j - first]).get(i, j);
        TileRun.TileFunction tile = (i, j) -> i == k
                ? row.get(k, k)
                : reduced(
                        a,
                        i,
                        j,
                        first,
                        k,
                        l,
                        rest -> Blas.trsm(Triangle.LOWER, rest.workspace().stage(row.get(k, k)), rest.transposed()));
        return run.eachTile(a.layout(), panel(k), tile, reads(band, a, row));
    }

    private static Tiles update(TileRun run, Tiles a, Tiles band, int first, int end) {
        TileRun.TileFunction tile = (i, j) -> reduced(a, i, j, first, end, band::get, rest -> {});
        return run.eachTileBefore(2 * WIDEST_BAND + 2, a.layout(), trailing(end), tile, a, band);
    }

    /** Returns what a last operation makes of {@code A(i,j) - L(i,first:end) L(j,first:end)'}. */
    private static Tensor reduced(
            Tiles a, int i, int j, int first, int end, TileRun.TileFunction l, Consumer<Matrix> last) {
        try (Workspace workspace = new Workspace(a.layout().dtype())) {
            Matrix rest = workspace.stageRowMajor(a.get(i, j));
            for (int k = first; k < end; k++) {
                try (Workspace factors = workspace.nested()) {
                    Matrix left = factors.stageRowMajor(l.apply(i, k));
                    if (i == j) {
                        Blas.syrk(-1, left, 1, rest);
                    } else {
                        Blas.gemm(-1, left, factors.stageRowMajor(l.apply(j, k)).transposed(), 1, rest);
                    }
                }
            }
            last.accept(rest);
            return rest.toTensor();
        }
    }

    private static Region panel(int k) {
        return (i, j) -> j == k && i >= k;
    }

    private static Region trailing(int k) {
        return LOWER.and(Region.from(k, k));
    }

    private static Tiles[] reads(List<Tiles> band, Tiles... first) {
        return Stream.concat(Stream.of(first), band.stream()).toArray(Tiles[]::new);
    }

    private static String progress(int k, int steps) {
        return "panel " + (k + 1) + " of " + steps;
    }

    private static TensorException withCause(TensorException error, Blocks a, boolean upper) {
        return NotFinite.first(a, Region.triangle(upper))
                .map(found -> LocalCholesky.withCause(error, found.value(), found.row(), found.column()))
                .orElse(error);
    }
}
