package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.JacobiRotation;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;

/**
 * One-sided block Jacobi: makes the rows of a float64 matrix orthogonal by mixing them, which leaves its right singular
 * vectors times its singular values. The rows are cut into an odd number p of slabs. A sweep is p rounds, each one job:
 *
 * <pre>
 * for each pair of slabs with i + j = round (mod p):    [X(i); X(j)] = W' [X(i); X(j)]
 * </pre>
 *
 * where the orthogonal W makes that pair's rows orthogonal. This order is the row-cyclic one run in parallel; it needs
 * about five sweeps where a round-robin tournament needs ten or more on clustered values.
 */
final class BlockJacobi {
    private static final int MOST_SWEEPS = 40;

    /** Under this coupling, a sweep that gains nothing has reached the rounding errors of its own rotations. */
    private static final double NOISE = 8 * JacobiRotation.TOLERANCE;

    /** A slab has at most this many elements, 128 MiB, and this many rows. */
    private static final long SLAB_ELEMENTS = 1 << 24;

    private static final long WIDEST_SLAB = 384;

    /** Small blocks do not make more slabs than this: each costs a job in every sweep. */
    private static final int MOST_SMALL_SLABS = 7;

    private final TileRun run;
    private final int slabs;
    private final double norm;

    /** Tile (0, u) is the first slab of pair u, and tile (1, u) the second. Pair 0 is one slab alone. */
    private final TileLayout pairs;

    private BlockJacobi(TileRun run, SparkSession spark, Grid grid, double norm) {
        this.run = run;
        this.slabs = grid.segments(0);
        this.norm = norm;
        Shape slab = grid.largestBlock();
        Grid paired = Grid.regular(Shape.of(2 * slab.size(0), (slabs + 1) / 2 * slab.size(1)), slab.toArray());
        int tasks =
                TileLayout.byColumns(spark, DType.FLOAT64, paired).placement().numPartitions();
        this.pairs = new TileLayout(DType.FLOAT64, paired, Placement.blockCyclic(paired, 1, tasks));
    }

    /**
     * Returns the cached orthogonal rows of a square matrix, in no particular order.
     *
     * @param norm about its largest singular value, and near 1
     * @param blockSize the side of the user's blocks
     */
    static Blocks orthogonalize(Blocks matrix, double norm, long blockSize) {
        Grid grid = slabs(matrix.shape(), blockSize);
        int count = grid.segments(0);
        TileLayout layout = new TileLayout(DType.FLOAT64, grid, Placement.ranges(count, count));
        try (TileRun run = new TileRun(matrix.spark(), "Jacobi")) {
            return new BlockJacobi(run, matrix.spark(), grid, norm).iterate(run.load(matrix, layout, Region.ALL));
        }
    }

    private static Grid slabs(Shape shape, long blockSize) {
        long size = shape.size(0);
        long widest = Math.max(1, Math.min(WIDEST_SLAB, SLAB_ELEMENTS / size));
        long wanted = Math.max((size - 1) / widest + 1, Math.min(MOST_SMALL_SLABS, (size - 1) / blockSize + 1));
        long count = Math.min(Math.max(3, wanted) | 1, (size - 1) | 1);
        return Grid.of(
                LongStream.rangeClosed(0, count)
                        .map(slab -> slab * size / count)
                        .toArray(),
                new long[] {0, size});
    }

    private Blocks iterate(Tiles loaded) {
        Tiles current = loaded;
        Slabs source = slab -> loaded.get(slab, 0);
        double before = Double.POSITIVE_INFINITY;
        for (int sweep = 1; sweep <= MOST_SWEEPS; sweep++) {
            double coupling = 0;
            for (int round = 1; round <= slabs; round++) {
                Tiles next = rotate(current, source, round);
                coupling = Math.max(coupling, compute(next, "sweep %d, round %d of %d".formatted(sweep, round, slabs)));
                run.release(current);
                current = next;
                source = after(next, round, slabs);
            }
            if (coupling <= JacobiRotation.TOLERANCE || (coupling <= NOISE && coupling > before / 2)) {
                Slabs converged = source;
                Tiles result = run.eachTile(loaded.layout(), Region.ALL, (i, j) -> converged.get(i), current);
                run.compute("joining the slabs", result);
                return run.result(loaded.layout(), List.of(result));
            }
            before = coupling;
        }
        throw Kind.NOT_CONVERGED.error("the Jacobi iteration did not converge in %d sweeps", MOST_SWEEPS);
    }

    /** Finds a slab, in a task. */
    private interface Slabs extends Serializable {
        Tensor get(int slab);
    }

    private Tiles rotate(Tiles current, Slabs source, int round) {
        int count = slabs;
        double largest = norm;
        TileRun.ColumnFunction rotate = (rows, pair) -> {
            int one = Math.floorMod(alone(round, count) - pair, count);
            int other = (alone(round, count) + pair) % count;
            Tensor first = source.get(Math.min(one, other));
            Tensor second = pair == 0 ? Matrices.rows(first, 0, 0) : source.get(Math.max(one, other));
            JacobiRotation rotation = pair == 0 && count > 1
                    ? new JacobiRotation(first, second, 0)
                    : JacobiRotation.of(first, second, largest);
            return List.of(rotation.first(), rotation.second(), Tensor.of(new double[] {rotation.coupling()}));
        };
        return run.eachColumn(pairs, Region.ALL, rotate, current);
    }

    /** Computes a round, and returns the largest coupling that it met. */
    private double compute(Tiles round, String progress) {
        return run.fetch(progress, pairs, Region.row(0), (i, pair) -> round.attachment(0, pair, 0), round).stream()
                .mapToDouble(coupling -> coupling.get(0).asDouble())
                .max()
                .orElseThrow();
    }

    private static Slabs after(Tiles tiles, int round, int count) {
        return slab -> {
            int distance = Math.floorMod(slab - alone(round, count), count);
            int partner = Math.floorMod(round - slab, count);
            return tiles.get(slab <= partner ? 0 : 1, Math.min(distance, count - distance));
        };
    }

    /** Returns the slab that is its own partner in a round. The pairs lie at equal distances on both sides of it. */
    private static int alone(int round, int count) {
        return round * ((count + 1) / 2) % count;
    }
}
