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
import io.sparktensor.spark.tile.Region;
import io.sparktensor.spark.tile.TriangleElimination;
import io.sparktensor.spark.tile.TriangleElimination.Pending;
import java.util.function.Consumer;

/**
 * The Cholesky factorization in tiles.
 *
 * <pre>
 * S(i,j) = A(i,j) - sum over k &lt; j of L(i,k) L(j,k)'
 * L(j,j) = cholesky(S(j,j))
 * L(i,j) = S(i,j) inv(L(j,j))'        for i &gt; j
 * </pre>
 */
public final class BlockedCholesky implements TriangleElimination.Steps {
    private static final long serialVersionUID = 1;

    private BlockedCholesky() {}

    /** Returns L with {@code A = L L'}, or U with {@code A = U' U}. Only the same triangle of A is read. */
    public static Blocks factor(Blocks a, boolean upper) {
        return factor(a, upper, TriangleElimination.bandWidth(a));
    }

    static Blocks factor(Blocks a, boolean upper, int bandWidth) {
        try {
            return TriangleElimination.run("cholesky", a, upper, bandWidth, new BlockedCholesky());
        } catch (TensorException error) {
            throw error.kind() == Kind.NOT_POSITIVE_DEFINITE ? withCause(error, a, upper) : error;
        }
    }

    @Override
    public Tensor diagonal(Pending pending, long first) {
        return reduced(pending, s -> LocalCholesky.factor(s, first));
    }

    @Override
    public Tensor below(Pending pending, Tensor diagonal) {
        return reduced(pending, s -> Blas.trsm(Triangle.LOWER, s.workspace().stage(diagonal), s.transposed()));
    }

    @Override
    public Tensor trailing(Pending pending) {
        return reduced(pending, s -> {});
    }

    /** Returns what a last operation makes of S. */
    private static Tensor reduced(Pending pending, Consumer<Matrix> last) {
        try (Workspace workspace = new Workspace(pending.tile().dtype())) {
            Matrix s = workspace.stageRowMajor(pending.tile());
            for (int k = 0; k < pending.rowI().size(); k++) {
                try (Workspace factors = workspace.nested()) {
                    Matrix left = factors.stageRowMajor(pending.rowI().get(k));
                    if (pending.isDiagonal()) {
                        Blas.syrk(-1, left, 1, s);
                    } else {
                        Blas.gemm(
                                -1,
                                left,
                                factors.stageRowMajor(pending.rowJ().get(k)).transposed(),
                                1,
                                s);
                    }
                }
            }
            last.accept(s);
            return s.toTensor();
        }
    }

    private static TensorException withCause(TensorException error, Blocks a, boolean upper) {
        return NotFinite.first(a, Region.triangle(upper))
                .map(found -> LocalCholesky.withCause(error, found.value(), found.row(), found.column()))
                .orElse(error);
    }
}
