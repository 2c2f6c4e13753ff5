package io.sparktensor.neighbors;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import io.sparktensor.core.Metric;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Finite;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Vectors;
import java.nio.FloatBuffer;
import java.util.List;

/**
 * The exact nearest points of some queries, among points that come a block at a time.
 *
 * <p>A float32 product of a tile of queries with a tile of points only screens the pairs. One more column on each side
 * makes it a bound on the pair's nearness that allows for all of its own rounding. The few pairs whose bound reaches a
 * query's worst neighbor so far are measured again, from their own elements in float64. So the answer is that of brute
 * force, however the points are cut or ordered, and near duplicates keep their digits.
 *
 * <p>A cosine distance is half the squared distance of unit vectors. An inner product is negated, to be a distance.
 */
public final class NeighborSearch {
    /** A tile of the product stays in the L2 cache. */
    private static final int TILE_POINTS = 512;

    private static final int TILE_QUERIES = 256;
    private static final int MOST_TILE_ELEMENTS = 1 << 21;

    /** Screening is in units that make typical elements about 1. Beyond these, float32 bounds say nothing. */
    private static final double HUGE = 1e30;

    private static final double TINY = 1e-20;

    private final Metric metric;
    private final int width;
    private final int queryCount;
    private final double[] queries;
    private final NearestLists nearest;

    /** Distances are the same about any centre, and products about this one are small and so screen sharply. */
    private final double[] centre;

    /** The most that rounding changes a product, relative to its vectors' squared norms. */
    private final double slack;

    /** The queries as they are screened, and their norms there. */
    private final float[] screened;

    private final double[] norms;
    private final double[] scratch;

    /** A power of two, or 0 until there are points to choose it by. */
    private double scale;

    /**
     * Starts a search for the rows of a matrix of any dtype.
     *
     * @param firstRow where they start among all queries, for errors
     */
    public NeighborSearch(Tensor rows, long firstRow, int k, Metric metric) {
        this.metric = metric;
        this.queryCount = rows.shape().intSize(0);
        this.width = rows.shape().intSize(1);
        this.queries = new double[queryCount * width];
        read("queries", rows, firstRow, queries);
        this.nearest = new NearestLists(queryCount, k);
        this.centre = metric == Metric.DOT ? new double[width] : Vectors.centre(queries, queryCount, width);
        this.slack = (width + 16.0) * Math.ulp(1f);
        this.screened = new float[queryCount * (width + 1)];
        this.norms = new double[queryCount];
        this.scratch = new double[width];
    }

    /** Offers the rows of a matrix of any dtype, whose numbers start at {@code firstRow}. */
    public void scan(Tensor block, long firstRow) {
        int total = block.shape().intSize(0);
        int height = Math.max(1, Math.min(Math.min(total, TILE_POINTS), MOST_TILE_ELEMENTS / (width + 1)));
        double[] points = new double[height * width];
        float[] tile = new float[height * (width + 1)];
        float[] bounds = new float[height];
        try (Workspace workspace = new Workspace(DType.FLOAT32)) {
            Matrix left = workspace.rowMajor(queryCount, width + 1);
            Matrix right = workspace.rowMajor(height, width + 1);
            Matrix product = workspace.rowMajor(TILE_QUERIES, height);
            FloatBuffer products = (FloatBuffer) product.values();
            for (int first = 0; first < total; first += height) {
                int count = Math.min(height, total - first);
                read("points", Matrices.rows(block, first, count), firstRow + first, points);
                if (scale == 0) {
                    screenQueries(points);
                }
                if (first == 0) {
                    left.load(Tensor.of(screened, queryCount, width + 1));
                }
                screenPoints(points, count, tile);
                right.load(Tensor.of(tile, height, width + 1));
                for (int top = 0; top < queryCount; top += TILE_QUERIES) {
                    int rows = Math.min(TILE_QUERIES, queryCount - top);
                    Blas.gemm(1, left.rows(top, rows), right.transposed(), 0, product.rows(0, rows));
                    for (int row = 0; row < rows; row++) {
                        products.get(row * product.leading(), bounds, 0, count);
                        offer(top + row, bounds, count, points, firstRow + first);
                    }
                }
            }
        }
    }

    /** Returns what {@link NearestLists#sorted} does, and ends the search. */
    public List<Tensor> finish() {
        return nearest.sorted();
    }

    private void offer(int query, float[] bounds, int count, double[] points, long firstPoint) {
        int point = nextReaching(bounds, 0, count, threshold(query));
        while (point < count) {
            nearest.offer(query, measure(query * width, points, point * width), firstPoint + point);
            point = nextReaching(bounds, point + 1, count, threshold(query));
        }
    }

    /** A bound that is NaN has overflowed, and reaches anything. */
    private static int nextReaching(float[] bounds, int from, int count, float threshold) {
        for (int point = from; point < count; point++) {
            if (!(bounds[point] < threshold)) {
                return point;
            }
        }
        return count;
    }

    /** Returns the least bound of a point that is as near as the query's worst neighbor. */
    private float threshold(int query) {
        double worst = nearest.worst(query) * scale;
        double own = (1 - slack) * norms[query] * norms[query];
        double least =
                switch (metric) {
                    case EUCLIDEAN -> (own - worst * worst * (1 + slack)) / 2;
                    case COSINE -> own / 2 - worst * scale * (1 + slack);
                    case DOT -> -worst * scale;
                };
        // Results near underflow are coarse, so a point with a lower number may tie with them.
        boolean sharp = Math.abs(least) < HUGE && (metric != Metric.DOT || scale < 0x1p450);
        return sharp ? Math.nextDown((float) (least - TINY)) : Float.NEGATIVE_INFINITY;
    }

    private double measure(int query, double[] points, int point) {
        if (metric == Metric.DOT) {
            double product = Vectors.dot(queries, query, points, point, width);
            if (!Double.isFinite(product)) {
                throw Kind.ARGUMENT.error("an inner product overflows float64; scale the vectors down");
            }
            return -product;
        }
        double distance = Vectors.distance(queries, query, points, point, 2, scratch);
        if (metric == Metric.EUCLIDEAN) {
            return distance;
        }
        boolean hasZeros = (distance == 0 || Math.abs(distance - 1) < slack)
                && (Vectors.largest(queries, query, width) == 0 || Vectors.largest(points, point, width) == 0);
        return hasZeros ? 1 : distance * distance / 2;
    }

    /** Converts rows, refuses those that are not finite, and for cosines gives them norm 1. */
    private void read(String name, Tensor rows, long firstRow, double[] out) {
        int count = rows.shape().intSize(0);
        Matrices.readRows(rows, 0, count, out, 0, width);
        if (!Double.isFinite(Vectors.dot(out, 0, out, 0, count * width))) {
            for (int i = 0; i < count * width; i++) {
                if (!Double.isFinite(out[i])) {
                    throw Finite.refusal(name, out[i], firstRow + i / width, i % width);
                }
            }
        }
        for (int start = 0; metric == Metric.COSINE && start < count * width; start += width) {
            double norm = Vectors.norm(out, start, width);
            if (Double.isInfinite(norm)) {
                throw Kind.ARGUMENT.error("the norm of row %d of %s overflows float64", firstRow + start / width, name);
            }
            for (int i = start; norm > 0 && i < start + width; i++) {
                out[i] /= norm;
            }
        }
    }

    private void screenQueries(double[] somePoints) {
        double largest = Math.max(
                Vectors.largest(queries, 0, queries.length), Vectors.largest(somePoints, 0, somePoints.length));
        scale = largest == 0 ? 1 : Math.scalb(1.0, -Math.max(Math.getExponent(largest), Double.MIN_EXPONENT));
        for (int query = 0; query < queryCount; query++) {
            norms[query] = Math.sqrt(screen(queries, query, screened));
            screened[query * (width + 1) + width] = metric == Metric.DOT ? (float) norms[query] : 1;
        }
    }

    /** With the queries' last column, the product is {@code q'p + slack |q| |p|}, or {@code q'p - (1 - slack) |p|^2 / 2}. */
    private void screenPoints(double[] points, int count, float[] tile) {
        for (int point = 0; point < count; point++) {
            double square = screen(points, point, tile);
            double last = metric == Metric.DOT ? slack * Math.sqrt(square) : (slack - 1) * square / 2;
            tile[point * (width + 1) + width] = square < HUGE ? (float) last : Float.NaN;
        }
    }

    /** Writes a row in the units of screening, and returns its squared norm there. */
    private double screen(double[] rows, int row, float[] out) {
        for (int column = 0; column < width; column++) {
            scratch[column] = (rows[row * width + column] - centre[column]) * scale;
        }
        Conversions.toFloats(DType.FLOAT64, scratch, 0, 1, out, row * (width + 1), width);
        return Vectors.dot(scratch, 0, scratch, 0, width);
    }
}
