package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.LocalQr;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Precision;
import io.sparktensor.linalg.Products;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * The Householder reflectors of one panel, as {@code H = I - Y T Y'}. Applying them takes three steps:
 *
 * <pre>
 * P(i,j) = Y(i)' C(i,j)                  and G(i) = Y(i)' Y(i), from whose sum T follows
 * W(j)   = T (P(t,j) + P(t+1,j) + ...)   in the order of the tile rows, whichever task holds them
 * C(i,j) = C(i,j) - Y(i) W(j)
 * </pre>
 *
 * @param panel column {@code k} of the packed factors, from the tile row {@code top} down
 * @param offset the row of the top tile at which the panel's diagonal starts
 */
record BlockReflector(Tiles panel, int k, int top, int offset, Tensor tau) implements Serializable {
    /**
     * Returns the planned step {@code H C} or {@code H' C}.
     *
     * @param c computed tiles with the panel's row cuts
     * @param first the first column of tiles to change
     * @param others gives the tiles that do not change
     */
    Tiles apply(
            TileRun run,
            String progress,
            Tiles c,
            int first,
            boolean transpose,
            TileRun.TileFunction others,
            List<Tiles> scratch) {
        TileLayout layout = c.layout();
        Region changed = Region.from(top, first);
        if (first >= layout.columns()) {
            return run.eachTile(layout, Region.ALL, others, c, panel);
        }
        Tiles grams = run.eachTile(panel.layout(), panel.region(), (i, j) -> gram(vectors(i)), panel);
        Tiles products = run.eachTile(
                layout,
                changed,
                (i, j) -> Products.matmul(Matrices.transposed(vectors(i)), reached(c.get(i, j), i)),
                c,
                panel);
        run.compute(progress, grams, products);
        Tiles weights = run.eachTile(
                layout,
                changed.and(Region.row(top)),
                (i, j) -> weights(grams, products, j, transpose),
                grams,
                products);
        run.compute(progress, weights);
        run.release(grams, products);
        scratch.add(weights);
        return run.eachTile(
                layout,
                Region.ALL,
                (i, j) -> changed.contains(i, j) ? updated(c.get(i, j), i, weights.get(top, j)) : others.apply(i, j),
                c,
                panel,
                weights);
    }

    private int count() {
        return tau.shape().intSize(0);
    }

    /** Returns the rows of a tile that the reflectors reach. */
    private Tensor reached(Tensor tile, int i) {
        return i == top ? Matrices.rows(tile, offset, tile.shape().size(0) - offset) : tile;
    }

    private Tensor vectors(int i) {
        Tensor packed = Matrices.columns(reached(panel.get(i, k), i), 0, count());
        return i == top ? LocalQr.unpackVectors(packed) : packed;
    }

    private static Tensor gram(Tensor vectors) {
        return Products.matmul(Matrices.transposed(vectors), vectors);
    }

    private Tensor weights(Tiles grams, Tiles products, int j, boolean transpose) {
        Tensor t = LocalQr.compactFactor(sum(grams, k), tau);
        return Products.matmul(transpose ? Matrices.transposed(t) : t, sum(products, j));
    }

    private Tensor sum(Tiles parts, int j) {
        Shape shape = parts.get(top, j).shape();
        double[] sum = new double[(int) shape.count()];
        for (int i = top; i < parts.layout().rows(); i++) {
            double[] part = parts.get(i, j).toDoubleArray();
            Arrays.setAll(sum, position -> sum[position] + part[position]);
        }
        return Precision.to(tau.dtype(), Tensor.of(sum, shape.toArray()));
    }

    private Tensor updated(Tensor tile, int i, Tensor weights) {
        try (Workspace workspace = new Workspace(tile.dtype())) {
            Matrix staged = workspace.stage(tile);
            Matrix vectors = workspace.stage(vectors(i));
            Blas.gemm(
                    -1,
                    vectors,
                    workspace.stage(weights),
                    1,
                    staged.rows(staged.rows() - vectors.rows(), vectors.rows()));
            return staged.toTensorAsStored();
        }
    }
}
