package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Precision;
import io.sparktensor.linalg.Rank;
import io.sparktensor.linalg.ThinProduct;
import io.sparktensor.spark.block.Block;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.runtime.Actions;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Solves a float64 system with float32 factors, which take half the time, as LAPACK's {@code dsgesv} does:
 *
 * <pre>
 * X = X + inv(L U) (B - A X)        with the residual in float64, until it is that of a float64 solver
 * </pre>
 *
 * A random right-hand side goes along. Its residual can only become small if A is regular, and the size of its solution
 * shows the condition.
 */
final class Refinement {
    /** Under this order the passes over A cost more than float32 saves. */
    private static final int SMALLEST_ORDER = 4096;

    private static final int MOST_SIDES = ThinProduct.WIDEST - 2;

    /** The most elements that the parts of one residual bring to the driver. */
    private static final long MOST_COLLECTED = 1 << 24;

    /** A step that gains less than this would need too many more. */
    private static final int LEAST_GAIN = 4;

    /** Past this condition, float64 factors of the equilibrated matrix may give more digits. */
    private static final double WORST_CONDITION = 0x1p26;

    private Refinement() {}

    static boolean suits(Blocks a, Blocks b) {
        long order = a.shape().size(0);
        long sides = b.shape().size(1);
        return a.dtype() == DType.FLOAT64
                && order >= SMALLEST_ORDER
                && sides <= MOST_SIDES
                && (a.grid().segments(0) + a.grid().segments(1)) * order * (sides + 2) <= MOST_COLLECTED;
    }

    /**
     * Returns X, or nothing if the factors are too far from A.
     *
     * @param lower whether A is the symmetric matrix that its lower triangle gives
     * @param solver applies the inverse of the factors to float32 columns
     */
    static Optional<Tensor> solve(Blocks a, boolean lower, UnaryOperator<Tensor> solver, Tensor b) {
        int order = b.shape().intSize(0);
        int count = b.shape().intSize(1);
        Tensor probe = Tensor.of(
                DoubleStream.generate(new Random(0)::nextGaussian).limit(order).toArray(), order, 1);
        Tensor sides = b.cat(1, probe);
        Tensor x = correction(solver, sides);
        Tensor first = residual(a, lower, x.cat(1, probe), sides.cat(1, Tensor.zeros(DType.FLOAT64, order, 1)));
        // The root mean square of A's singular values, by which the rounding of X reaches the residual.
        double size = Matrices.columnNorms(first)[count + 1] / Math.sqrt(order);
        Tensor rest = Matrices.columns(first, 0, count + 1);
        for (double before = Double.MAX_VALUE; ; ) {
            double[] lengths = Matrices.columnNorms(x);
            double[] norms = Matrices.columnNorms(rest);
            double error = IntStream.rangeClosed(0, count)
                    .mapToDouble(j -> norms[j] == 0 ? 0 : norms[j] / lengths[j] / size)
                    .max()
                    .orElseThrow();
            if (!(size * lengths[count] < WORST_CONDITION)) {
                return Optional.empty();
            }
            if (error <= Math.sqrt(order) * Math.ulp(0.5)) {
                return Optional.of(Storage.copy(Matrices.columns(x, 0, count)));
            }
            if (!(error * LEAST_GAIN <= before)) {
                return Optional.empty();
            }
            before = error;
            x = x.add(correction(solver, rest));
            rest = residual(a, lower, x, sides);
        }
    }

    /** Columns of norm 1 stay in the range of float32. */
    private static Tensor correction(UnaryOperator<Tensor> solver, Tensor residual) {
        Tensor unit = solver.apply(Precision.to(DType.FLOAT32, Rank.withUnitColumns(residual)));
        return Precision.to(DType.FLOAT64, unit).mul(Tensor.of(Matrices.columnNorms(residual)));
    }

    /** Returns {@code B - A X} from one pass, without a shuffle. */
    private static Tensor residual(Blocks a, boolean lower, Tensor x, Tensor b) {
        Grid grid = a.grid();
        int width = x.shape().intSize(1);
        double[] values = x.toDoubleArray();
        JavaRDD<Parcel> parts = a.rdd().flatMap(block -> {
            Tensor columns = Tensor.of(values, values.length / width, width);
            return terms(block, grid.window(block.index()), lower, columns).iterator();
        });
        double[] sum = b.toDoubleArray();
        Actions.collect("residual", parts).stream()
                .sorted(Comparator.comparingInt(Parcel::target))
                .forEach(part -> {
                    double[] term = part.tensor(0).toDoubleArray();
                    for (int i = 0; i < term.length; i++) {
                        sum[(int) part.sender() * width + i] += term[i];
                    }
                });
        return Tensor.of(sum, b.shape().toArray());
    }

    /** Returns what a block adds to the residual, with the first row of each term for its sender. */
    private static List<Parcel> terms(Block block, Window window, boolean lower, Tensor x) {
        if (lower && window.end(0) <= window.start(1)) {
            return List.of();
        }
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix forColumns = ThinProduct.stage(
                    workspace, Matrices.rows(x, window.start(1), window.shape().size(1)));
            Matrix down = workspace
                    .matrix(window.shape().intSize(0), forColumns.columns())
                    .fill(0);
            if (!lower) {
                ThinProduct.subtract(block.tensor(), false, forColumns, down);
                return List.of(new Parcel(block.index(), window.start(0), down.toTensor()));
            }
            Matrix forRows = ThinProduct.stage(workspace, Matrices.rows(x, window.start(0), down.rows()));
            Matrix across =
                    workspace.matrix(forColumns.rows(), forColumns.columns()).fill(0);
            ThinProduct.subtractBoth(lowerHalf(block.tensor(), window), forColumns, down, forRows, across);
            return List.of(
                    new Parcel(block.index(), window.start(0), down.toTensor()),
                    new Parcel(block.index(), window.start(1), across.toTensor()));
        }
    }

    /** Returns a block of the H with {@code A = H + H'}: zeros above the diagonal, and half of that. */
    private static Tensor lowerHalf(Tensor block, Window window) {
        if (window.end(1) <= window.start(0)) {
            return block;
        }
        int width = window.shape().intSize(1);
        double[] values = block.toDoubleArray();
        for (int row = 0; row < window.shape().size(0); row++) {
            long diagonal = window.start(0) + row - window.start(1);
            Arrays.fill(values, row * width + (int) Math.max(0, Math.min(width, diagonal + 1)), (row + 1) * width, 0);
            if (diagonal >= 0 && diagonal < width) {
                values[row * width + (int) diagonal] /= 2;
            }
        }
        return Tensor.of(values, window.shape().toArray());
    }
}
