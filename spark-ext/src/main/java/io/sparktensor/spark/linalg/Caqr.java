package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.linalg.LocalQr;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Precision;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.BroadcastTensor;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.block.Rechunk;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Iterators;
import io.sparktensor.spark.runtime.NarrowRdd;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/**
 * Communication-avoiding QR of a matrix of any shape, in LAPACK's packed form. For each panel {@code [A1; A2]} with a
 * square A1 on the diagonal:
 *
 * <pre>
 * A2 = Q2 R2                         by {@link Tsqr}
 * [A1; R2] = (I - Y T Y') [R; 0]     in one task, with Y = [Y1; Y2]
 * Y = [Y1; Q2 Y2]                    the reflectors of the whole panel
 * </pre>
 *
 * and then the {@link BlockReflector} updates the columns to its right. Householder QR commutes with an orthogonal
 * change of the rows below the diagonal block, so these are LAPACK's own reflectors, also for a panel of short rank.
 *
 * @param packed R on and above the diagonal, and the reflectors' vectors below it
 * @param diagonal that of R
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Caqr(Blocks packed, double[] tau, double[] diagonal) {
    /** TSQR spends five times the flops of the update on a column, so panels are narrow until their steps are many. */
    private static final int NARROW_PANEL = 256;

    private static final int FEW_PANELS = 16;
    private static final int FEW_TILE_ROWS = 64;

    /** Factors a finite float32 or float64 matrix that is not empty. */
    static Caqr factor(Blocks a) {
        TileLayout layout = TileLayout.onMesh(a.spark(), a.dtype(), grid(a));
        int count = (int) Math.min(a.shape().size(0), a.shape().size(1));
        double[] tau = new double[count];
        double[] diagonal = new double[count];
        int panels = (count - 1) / layout.width(0) + 1;
        try (TileRun run = new TileRun(a.spark(), "qr")) {
            Tiles rest = run.load(a, layout, Region.ALL);
            for (int k = 0; k < panels; k++) {
                String progress = "panel " + (k + 1) + " of " + panels;
                List<Tiles> done = new ArrayList<>(List.of(rest));
                BlockReflector reflector = factorPanel(run, a.spark(), progress, rest, k, tau, diagonal);
                done.add(reflector.panel());
                rest = reflector.apply(run, progress, rest, k + 1, true, withPanel(rest, reflector), done);
                run.compute(progress, rest);
                done.forEach(run::release);
            }
            return new Caqr(run.result(layout, List.of(rest)), tau, diagonal);
        }
    }

    /** Returns {@code Q C} or {@code Q' C} for any packed reflectors. */
    static Blocks multiply(Blocks packed, double[] tau, Blocks c, boolean transpose) {
        return multiply(packed, tau, c, transpose, false);
    }

    /** As {@link #multiply}, but faster, for {@code Q C} with a C that is zero below its diagonal. */
    static Blocks multiplyUpper(Blocks packed, double[] tau, Blocks c) {
        return multiply(packed, tau, c, false, true);
    }

    private static Blocks multiply(Blocks packed, double[] tau, Blocks c, boolean transpose, boolean upper) {
        if (tau.length == 0 || c.shape().count() == 0) {
            return c;
        }
        Grid grid = grid(packed);
        int width = (int) grid.extent(1, 0);
        long tileWidth = Math.max(width, Math.min(NARROW_PANEL, c.shape().size(1) / FEW_PANELS));
        TileLayout layout = TileLayout.onMesh(
                c.spark(),
                c.dtype(),
                grid.withCuts(1, Grid.regularCuts(c.shape().size(1), tileWidth)));
        int panels = (tau.length - 1) / width + 1;
        try (TileRun run = new TileRun(c.spark(), "multiplying by Q")) {
            Tiles factors = run.view(packed, grid, Region.ALL);
            Tiles product = run.load(c, layout, Region.ALL);
            for (int step = 0; step < panels; step++) {
                int k = transpose ? step : panels - 1 - step;
                String progress = "panel " + (step + 1) + " of " + panels;
                Tiles panel = run.select(factors, Region.column(k).and(Region.from(topOf(grid, k), k)));
                run.compute(progress, panel);
                List<Tiles> done = new ArrayList<>(List.of(product, panel));
                int first = upper ? (int) (grid.start(1, k) / tileWidth) : 0;
                product = reflector(panel, k, tau).apply(run, progress, product, first, transpose, product::get, done);
                run.compute(progress, product);
                done.forEach(run::release);
            }
            return run.result(layout, List.of(product));
        }
    }

    /** A tile is a whole number of panel widths high, so a diagonal block never straddles two. */
    private static Grid grid(Blocks a) {
        Shape own = a.grid().largestBlock();
        long shorter = Math.min(a.shape().size(0), a.shape().size(1));
        long width = Math.min(
                TallFactors.WIDEST, Math.max((shorter - 1) / FEW_PANELS + 1, Math.min(NARROW_PANEL, own.size(1))));
        long height = Math.min(
                Blocking.BLOCK_ELEMENTS / width, Math.max(own.size(0), a.shape().size(0) / FEW_TILE_ROWS));
        return Grid.regular(a.shape(), ((height - 1) / width + 1) * width, width);
    }

    private static int topOf(Grid grid, int k) {
        return grid.segmentAt(0, grid.start(1, k));
    }

    private static BlockReflector reflector(Tiles panel, int k, double[] tau) {
        TileLayout layout = panel.layout();
        int start = (int) layout.left(k);
        int top = topOf(layout.grid(), k);
        Tensor own = Tensor.of(Arrays.copyOfRange(tau, start, Math.min(tau.length, start + layout.width(k))));
        return new BlockReflector(panel, k, top, (int) (start - layout.top(top)), Precision.to(layout.dtype(), own));
    }

    private static TileRun.TileFunction withPanel(Tiles rest, BlockReflector reflector) {
        Tiles panel = reflector.panel();
        return (i, j) -> panel.region().contains(i, j) ? panel.get(i, j) : rest.get(i, j);
    }

    /** Returns the computed reflectors of a panel, and fills in its part of tau and of R's diagonal. */
    private static BlockReflector factorPanel(
            TileRun run, SparkSession spark, String progress, Tiles rest, int k, double[] tau, double[] diagonal) {
        TileLayout layout = rest.layout();
        int start = (int) layout.left(k);
        int top = topOf(layout.grid(), k);
        int offset = (int) (start - layout.top(top));
        int count = Math.min(layout.width(k), layout.height(top) - offset);
        boolean hasBelow = start + count < layout.grid().shape().size(0);
        TallFactors below = hasBelow
                ? Tsqr.factor(
                        "qr: " + progress, TallRows.Input.of(rowsFrom(spark, rest, k, start + count), null), List::of)
                : null;
        Tensor r2 = below == null
                ? Tensor.zeros(DType.FLOAT64, 0, layout.width(k))
                : below.results().get(0);

        Source.Portable shipped = BroadcastTensor.shipped(spark, new Source.Local(r2));
        Tiles corner = run.eachColumn(
                layout,
                Region.tile(top, k),
                (rows, j) -> factorCorner(
                        Matrices.rows(rest.get(top, k), offset, count), shipped.read(Window.whole(shipped.shape()))),
                rest);
        Tensor small = run.fetch(progress, layout, corner.region(), (i, j) -> corner.attachment(top, k, 0), corner)
                .get(0);
        System.arraycopy(Matrices.rows(small, 0, 1).toDoubleArray(), 0, tau, start, count);
        System.arraycopy(Matrices.rows(small, 1, 1).toDoubleArray(), 0, diagonal, start, count);

        Region region = Region.column(k).and(Region.from(top, k));
        TileRun.TileFunction above =
                (i, j) -> Matrices.stacked(List.of(Matrices.rows(rest.get(top, k), 0, offset), corner.get(top, k)));
        Tiles panel;
        if (below == null) {
            panel = run.eachTile(layout, region, above, rest, corner);
            run.compute(progress, panel);
        } else {
            Blocks y2 = below.q()
                    .times("reflectors", Matrices.rows(small, 2, r2.shape().size(0)));
            int first = layout.grid().segmentAt(0, start + count);
            Tiles vectors = run.load(y2, TileLayout.of(Rechunk.to(y2, gridFrom(layout, k, start + count))), Region.ALL);
            TileRun.TileFunction packed = (i, j) -> {
                if (i > top) {
                    return vectors.get(i - first, 0);
                }
                return first > top
                        ? above.apply(i, j)
                        : Matrices.stacked(List.of(above.apply(i, j), vectors.get(0, 0)));
            };
            panel = run.eachTile(layout, region, packed, rest, corner, vectors);
            run.compute(progress, panel);
            run.release(vectors);
        }
        run.release(corner);
        return reflector(panel, k, tau);
    }

    /** Returns the packed diagonal block, and for the driver the rows tau, R's diagonal and Y2. */
    private static List<Tensor> factorCorner(Tensor a1, Tensor r2) {
        int count = a1.shape().intSize(0);
        int width = a1.shape().intSize(1);
        List<Tensor> factors = LocalQr.geqrf(Matrices.stacked(List.of(Precision.to(DType.FLOAT64, a1), r2)));
        Tensor packed = factors.get(0);
        double[] tauAndDiagonal = Arrays.copyOf(factors.get(1).toDoubleArray(), 2 * width);
        for (int i = 0; i < count; i++) {
            tauAndDiagonal[width + i] = packed.get(i, i).asDouble();
        }
        return List.of(
                Precision.to(a1.dtype(), Matrices.rows(packed, 0, count)),
                Matrices.stacked(List.of(
                        Tensor.of(tauAndDiagonal, 2, width),
                        Matrices.rows(packed, count, r2.shape().size(0)))));
    }

    private static Grid gridFrom(TileLayout layout, int k, long row) {
        long[] cuts = LongStream.concat(
                        LongStream.of(0),
                        LongStream.of(layout.grid().cuts(0))
                                .filter(cut -> cut > row)
                                .map(cut -> cut - row))
                .toArray();
        return Grid.of(cuts, new long[] {0, layout.width(k)});
    }

    /** Returns a column of tiles from a matrix row down, where they lie. */
    private static Blocks rowsFrom(SparkSession spark, Tiles tiles, int k, long row) {
        TileLayout layout = tiles.layout();
        Grid grid = gridFrom(layout, k, row);
        int first = layout.grid().segmentAt(0, row);
        int[] blocks = IntStream.range(first, layout.rows())
                .map(i -> layout.block(i, k))
                .toArray();
        Placement placement = layout.placement().following(blocks);
        int[][] reads = new int[placement.numPartitions()][];
        Arrays.setAll(reads, task ->
                new int[] {layout.placement().partitionOf(blocks[placement.blocksOf(task)[0]])});
        JavaRDD<Block> rdd = NarrowRdd.of(
                spark.sparkContext(),
                reads.length,
                List.of(new NarrowRdd.Parent<>(tiles.rdd().toJavaRDD(), reads)),
                (task, inputs) -> {
                    tiles.reset();
                    return Iterators.map(placement.blocksOf(task), leaf -> {
                        long height = grid.extent(0, leaf);
                        return new Block(
                                leaf,
                                Matrices.rows(
                                        tiles.get(first + leaf, k), layout.height(first + leaf) - height, height));
                    });
                });
        return Blocks.of(spark, "panel", layout.dtype(), grid, placement, CacheableRdd.rereadable(rdd));
    }
}
