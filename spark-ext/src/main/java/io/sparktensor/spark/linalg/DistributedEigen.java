package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.linalg.DecompositionKernel;
import io.sparktensor.linalg.Finite;
import io.sparktensor.linalg.Signs;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.tile.Region;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ascending eigenvalues of a symmetric matrix, and float64 eigenvectors as columns, which follow {@link Signs}.
 *
 * <p>A shift makes A positive definite and well conditioned, so that its eigenvectors are its singular vectors, and
 * {@link BlockJacobi} leaves them as its rows. The eigenvalues are their Rayleigh quotients with A itself, which are free
 * of the shift's rounding.
 *
 * @param shortfall as in {@link DistributedSvd}
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record DistributedEigen(double[] values, Node vectors, double shortfall) {
    /** The shift over the estimate of A's norm, which is at least half of the true one. */
    private static final double SHIFT = 2.5;

    /** Returns the symmetric matrix that one triangle gives. */
    private static Node mirrored(Algebra algebra, Node a, boolean upper) {
        Node transposed = algebra.transposed(a);
        return upper ? Algebra.upperOf(a, transposed) : Algebra.upperOf(transposed, a);
    }

    /** Solves for all eigenvalues, or the largest, from one triangle of a square matrix of any dtype. */
    public static DistributedEigen of(Algebra algebra, Node a, boolean upper, @Nullable Truncation top) {
        Node floats = a.to(DType.FLOAT64);
        long order = Algebra.height(a);
        int count = top == null ? (int) order : top.count();
        boolean iterates = top != null && BlockIteration.suits(top, order);
        if (algebra.fitsOneSpectralTask(floats, iterates)) {
            return inOneTask(algebra, floats, upper).largest(algebra, count);
        }
        Node cached = algebra.keep(floats);
        NotFinite.first(algebra.blocks(cached), Region.triangle(upper)).ifPresent(found -> {
            algebra.release(cached);
            throw Finite.refusal("A", found.value(), found.row(), found.column());
        });
        Node symmetric = algebra.keep(mirrored(algebra, cached, upper));
        algebra.release(cached);
        DistributedEigen eigen = top != null && iterates ? BlockIteration.eigenpairs(algebra, symmetric, top) : null;
        if (eigen == null || (top != null && top.fallsBack(eigen.shortfall, order))) {
            eigen = (algebra.fitsOneSpectralTask(symmetric, false)
                            ? inOneTask(algebra, symmetric, true)
                            : byJacobi(algebra, symmetric))
                    .largest(algebra, count);
        }
        algebra.release(symmetric);
        return eigen;
    }

    private DistributedEigen largest(Algebra algebra, int count) {
        int first = values.length - count;
        return new DistributedEigen(
                Arrays.copyOfRange(values, first, values.length), algebra.columns(vectors, first, count), shortfall);
    }

    private static DistributedEigen inOneTask(Algebra algebra, Node a, boolean upper) {
        var outputs = List.of(
                new MatrixKernel.Output(a.dtype(), a.shape().range(0, 1)),
                new MatrixKernel.Output(a.dtype(), a.shape()));
        List<Node> pairs = algebra.keepAll(
                algebra.inOneTask(new DecompositionKernel.SymmetricEigen("symeig", outputs, upper, true), a));
        return new DistributedEigen(algebra.fetch(pairs.get(0)).toDoubleArray(), pairs.get(1), 0);
    }

    private static DistributedEigen byJacobi(Algebra algebra, Node a) {
        long order = Algebra.height(a);
        double norm = Spectrum.norm(algebra, a);
        double scale = Spectrum.unitScale(norm);
        double unit = norm == 0 ? 1 : norm * scale;
        Node shifted = a.times(scale).plus(Algebra.identity(order, order, 0).times(SHIFT * unit));
        long blockSize = algebra.engine().grid(a).largestBlock().size(1);
        Blocks orthogonal = BlockJacobi.orthogonalize(algebra.blocks(shifted), (SHIFT + 1) * unit, blockSize);

        double[] lengths = algebra.rowNorms(Node.of(orthogonal));
        Node rows = Node.of(orthogonal).over(Algebra.column(lengths));
        double[] quotients = algebra.fetch(algebra.engine()
                        .reduce(Reduction.SUM, algebra.times(rows, a).times(rows), 1))
                .toDoubleArray();
        int[] ascending = Spectrum.ascending(quotients);
        Node vectors = algebra.keep(algebra.transposed(algebra.rows(rows, ascending)));
        orthogonal.unpersist();
        return new DistributedEigen(
                IntStream.of(ascending).mapToDouble(row -> quotients[row]).toArray(),
                vectors.times(Algebra.row(algebra.signs(vectors))),
                0);
    }
}
