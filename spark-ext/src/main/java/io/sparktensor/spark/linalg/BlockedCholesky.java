package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.lapack.LocalCholesky;
import io.sparktensor.lapack.Triangle;
import io.sparktensor.lapack.TriangularSystems;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The right-looking Cholesky factorization on a 2-D block-cyclic layout. For each k, in two jobs:
 *
 * <pre>
 * L(k,k) = cholesky(A(k,k))
 * L(i,k) = A(i,k) inv(L(k,k))'          for i &gt; k
 * A(i,j) = A(i,j) - L(i,k) L(j,k)'      for i &gt;= j &gt; k
 * </pre>
 */
public final class BlockedCholesky {
    private static final Region LOWER = Region.triangle(false);

    private BlockedCholesky() {}

    /** Returns L with {@code A = L L'}, or U with {@code A = U' U}. Only the same triangle of A is read. */
    public static Blocks factor(Blocks a, boolean upper) {
        int size = TileLayout.tileSize(a);
        TileLayout layout = TileLayout.onMesh(a.spark(), a.dtype(), Grid.regular(a.shape(), size, size));
        try (TileRun run = new TileRun(a.spark(), "cholesky")) {
            Tiles stored = run.load(a, layout, Region.triangle(upper));
            List<Tiles> parts = factorLower(run, upper ? stored.transposed() : stored);
            return run.result(
                    layout,
                    upper ? parts.stream().map(part -> part.transposed(layout)).toList() : parts);
        } catch (TensorException error) {
            throw error.kind() == Kind.NOT_POSITIVE_DEFINITE ? withCause(error, a, upper) : error;
        }
    }

    /** Returns {@code inv(L L') B}. */
    public static Blocks solve(Blocks factor, Blocks b) {
        return BlockedTriangularSolve.solve(
                factor, b, Sweep.with(Triangle.LOWER), Sweep.withTransposeOf(Triangle.LOWER));
    }

    /** Returns {@code inv(L L')}. */
    public static Blocks inverse(Blocks factor) {
        return solve(
                factor,
                RowPermutation.ofIdentity(
                        factor, IntStream.range(0, factor.shape().intSize(0)).toArray()));
    }

    private static List<Tiles> factorLower(TileRun run, Tiles a) {
        int steps = a.layout().rows();
        List<Tiles> factor = new ArrayList<>();
        Tiles previous = null;
        Tiles trailing = a;
        for (int k = 0; k < steps; k++) {
            String progress = "panel " + (k + 1) + " of " + steps;
            Tiles diagonal = factorDiagonal(run, trailing, k);
            run.compute(progress, trailing, diagonal);
            if (previous != null) {
                run.release(previous);
            }
            factor.add(diagonal);
            if (k + 1 < steps) {
                Tiles panel = solvePanel(run, trailing, diagonal, k);
                run.compute(progress, panel);
                factor.add(panel);
                previous = trailing;
                trailing = update(run, trailing, panel, k);
            }
        }
        return factor;
    }

    private static Tiles factorDiagonal(TileRun run, Tiles a, int k) {
        TileLayout layout = a.layout();
        return run.eachTile(layout, Region.tile(k, k), (i, j) -> LocalCholesky.factor(a.get(k, k), layout.top(k)), a);
    }

    private static Tiles solvePanel(TileRun run, Tiles a, Tiles diagonal, int k) {
        return run.eachTile(
                a.layout(),
                Region.column(k).and(Region.from(k + 1, k)),
                (i, j) -> transpose(
                        TriangularSystems.solve(Triangle.LOWER, diagonal.get(k, k), transpose(a.get(i, k)), 0)),
                a,
                diagonal);
    }

    private static Tiles update(TileRun run, Tiles a, Tiles panel, int k) {
        TileRun.ColumnFunction update = (rows, j) -> {
            List<Tensor> tiles = new ArrayList<>();
            if (rows[0] == j) {
                tiles.add(TrailingUpdate.subtractGram(a.get(j, j), panel.get(j, k)));
            }
            int[] below = Arrays.copyOfRange(rows, tiles.size(), rows.length);
            tiles.addAll(
                    TrailingUpdate.subtract(below, i -> a.get(i, j), i -> panel.get(i, k), transpose(panel.get(j, k))));
            return tiles;
        };
        return run.eachColumn(a.layout(), LOWER.and(Region.from(k + 1, k + 1)), update, a, panel);
    }

    private static Tensor transpose(Tensor tile) {
        return Views.permute(tile, 1, 0);
    }

    private static TensorException withCause(TensorException error, Blocks a, boolean upper) {
        return NotFinite.first(a, Region.triangle(upper))
                .map(found -> LocalCholesky.withCause(error, found.value(), found.row(), found.column()))
                .orElse(error);
    }
}
