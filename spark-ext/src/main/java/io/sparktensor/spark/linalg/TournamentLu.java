package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.LocalLu;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TileLayout;
import io.sparktensor.spark.tile.TileRun;
import io.sparktensor.spark.tile.Tiles;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The LU factorization of a matrix whose panels fit no task, by halving its columns:
 *
 * <pre>
 * P1 [A11; A21] = [L11; L21] U11
 * U12 = inv(L11) (P1 A)12
 * P2 ((P1 A)22 - L21 U12) = L22 U22
 * </pre>
 *
 * A narrow part gets its pivots from a tournament, as in Grigori, Demmel and Xiang's CALU: partial pivoting picks rows
 * in each block, then among the picks of several blocks, and so on. They differ from LAPACK's, and L may pass 1.
 */
final class TournamentLu {
    private static final int WIDEST_PANEL = 256;
    private static final int CONTESTANTS = 16;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Part(Node packed, int[] swaps) {}

    private final Algebra algebra;
    private final boolean pivot;
    private final int widest;
    private final long blockElements;

    private TournamentLu(Algebra algebra, boolean pivot, int widest, long blockElements) {
        this.algebra = algebra;
        this.pivot = pivot;
        this.widest = widest;
        this.blockElements = blockElements;
    }

    static LuFactors factor(Blocks a, boolean pivot) {
        return factor(a, pivot, WIDEST_PANEL, Blocking.BLOCK_ELEMENTS / 4);
    }

    static LuFactors factor(Blocks a, boolean pivot, int widest, long blockElements) {
        if (a.shape().size(0) > Integer.MAX_VALUE) {
            throw Kind.LIMIT.error(
                    "%d rows are too many for pivots of int32", a.shape().size(0));
        }
        Algebra algebra = Algebra.on(a);
        try {
            Node cached = algebra.keepFinite(Node.of(a), "A");
            Node sums = algebra.engine()
                    .reduce(Reduction.SUM, cached.to(DType.FLOAT64).abs(), 0);
            double norm =
                    Arrays.stream(algebra.fetch(sums).toDoubleArray()).max().orElse(0);
            Part whole = new TournamentLu(algebra, pivot, widest, blockElements).halving(cached);
            Blocks packed = algebra.blocks(whole.packed).borrowed();
            return new LuFactors(packed.computed("lu: joining the parts"), whole.swaps, norm);
        } finally {
            algebra.releaseAll();
        }
    }

    private Part halving(Node a) {
        int rows = a.shape().intSize(0);
        long columns = Algebra.width(a);
        if (columns <= Math.min(widest, rows)) {
            return panel(algebra.blocks(a));
        }
        int half = (int) Math.min(rows, columns / 2);
        Part left = halving(algebra.columns(a, 0, half));
        Node l = algebra.keep(left.packed);
        Node right = algebra.keep(exchanged(algebra.columns(a, half, columns - half), left.swaps));
        Node l11 = algebra.rows(l, 0, half);
        Node u12 = algebra.solve(Triangle.UNIT_LOWER, l11, algebra.rows(right, 0, half));
        if (half == rows) {
            return new Part(algebra.beside(l11, u12), left.swaps);
        }
        Node l21 = algebra.rows(l, half, rows - half);
        Node a22 = algebra.keep(algebra.rows(right, half, rows - half).minus(algebra.times(l21, u12)));
        algebra.release(right);
        Part rest = halving(a22);
        Node packed = algebra.keep(
                algebra.stacked(algebra.beside(l11, u12), algebra.beside(exchanged(l21, rest.swaps), rest.packed)));
        algebra.release(l, u12, a22, rest.packed);
        return new Part(
                packed,
                IntStream.concat(
                                IntStream.of(left.swaps),
                                IntStream.of(rest.swaps).map(row -> row + half))
                        .toArray());
    }

    private Part panel(Blocks a) {
        int width = a.shape().intSize(1);
        Grid grid = Grid.regular(a.shape(), Math.max(2L * width, blockElements / width), width);
        TileLayout layout = TileLayout.byRows(a.spark(), a.dtype(), grid);
        try (TileRun run = new TileRun(a.spark(), "lu by tournament")) {
            Tiles rows = run.load(a, layout, Region.ALL);
            boolean exchanges = pivot;
            Tiles round = run.attaching(
                    layout,
                    Region.ALL,
                    (i, j) -> contest(
                            rows.get(i, 0),
                            IntStream.range(0, layout.height(i))
                                    .map(row -> row + (int) layout.top(i))
                                    .toArray(),
                            exchanges),
                    rows);
            run.compute("first round", round);
            for (int apart = 1; apart < layout.rows(); apart *= CONTESTANTS) {
                round = nextRound(run, round, apart, pivot);
                run.compute("next round", round);
            }
            Tiles last = round;
            Tensor top = run.fetch("pivot rows", layout, Region.row(0), (i, j) -> last.attachment(0, 0, 1), last)
                    .get(0);
            int[] swaps = Pivots.bringingFirst(
                    Pivots.of(run.fetch("pivots", layout, Region.row(0), (i, j) -> last.attachment(0, 0, 0), last)
                            .get(0)));
            Tiles l = run.eachTile(layout, Region.ALL, (i, j) -> multipliers(rows.get(i, 0), top), rows);
            run.compute("multipliers", l);
            Node all = algebra.hold(run.result(layout, List.of(l)));
            Node packed = algebra.keep(algebra.stacked(
                    Node.of(top), algebra.rows(exchanged(all, swaps), width, Algebra.height(all) - width)));
            algebra.release(all);
            return new Part(packed, swaps);
        }
    }

    /** The winners of a round lie in the tile rows that are multiples of {@code apart}. */
    private static Tiles nextRound(TileRun run, Tiles before, int apart, boolean pivot) {
        TileLayout layout = before.layout();
        return run.attaching(
                layout,
                (i, j) -> i % (apart * CONTESTANTS) == 0,
                (i, j) -> {
                    int[] group = IntStream.iterate(i, row -> row < layout.rows(), row -> row + apart)
                            .limit(CONTESTANTS)
                            .toArray();
                    return contest(
                            Matrices.stacked(IntStream.of(group)
                                    .mapToObj(row -> before.get(row, 0))
                                    .toList()),
                            IntStream.of(group)
                                    .flatMap(row -> IntStream.of(Pivots.of(before.attachment(row, 0, 0))))
                                    .toArray(),
                            pivot);
                },
                before);
    }

    /** Returns the rows that partial pivoting picks, their numbers, and their packed factors. */
    private static List<Tensor> contest(Tensor rows, int[] numbers, boolean pivot) {
        try (Workspace workspace = new Workspace(rows.dtype())) {
            LocalLu lu = LocalLu.factor(workspace.stageColumnMajor(rows), pivot);
            int[] winners = Arrays.copyOf(Pivots.rowOrder(lu.swaps(), numbers.length), lu.swaps().length);
            return List.of(
                    Storage.copy(Matrices.stacked(IntStream.of(winners)
                            .mapToObj(row -> Matrices.rows(rows, row, 1))
                            .toList())),
                    Tensor.of(IntStream.of(winners).map(row -> numbers[row]).toArray()),
                    lu.packed().rows(0, winners.length).toTensor());
        }
    }

    /** Returns {@code A inv(U)}. Below a zero pivot there are only zeros, which stay. */
    private static Tensor multipliers(Tensor a, Tensor packed) {
        try (Workspace workspace = new Workspace(a.dtype())) {
            Matrix u = workspace.stage(packed);
            IntStream.range(0, u.rows()).filter(i -> u.get(i, i) == 0).forEach(i -> u.set(i, i, 1));
            Matrix l = workspace.stageRowMajor(a);
            Blas.trsm(Triangle.LOWER, u.transposed(), l.transposed());
            return l.toTensor();
        }
    }

    private Node exchanged(Node matrix, int[] swaps) {
        return algebra.rows(matrix, Pivots.rowOrder(swaps, matrix.shape().intSize(0)));
    }
}
