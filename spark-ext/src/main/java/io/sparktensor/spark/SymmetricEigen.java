package io.sparktensor.spark;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Rank;
import io.sparktensor.spark.linalg.DistributedEigen;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * {@code A V = V diag(w)} for the symmetric matrix that the upper triangle of a square A gives: all eigenvalues, or the
 * k largest. The largest component of each eigenvector is positive.
 */
public final class SymmetricEigen {
    private final MatrixInput a;
    private final DistributedEigen pairs;
    private final DistributedTensor vectors;

    private SymmetricEigen(MatrixInput a, @Nullable TopK top) {
        if (a.rows() != a.columns()) {
            throw Kind.SHAPE.error("A must be square, not of shape %s", a.node().shape());
        }
        this.a = a;
        this.pairs = DistributedEigen.of(a.algebra(), a.node(), true, top == null ? null : top.on(a));
        this.vectors = a.keyedResult(pairs.vectors(), 0);
    }

    static SymmetricEigen of(DistributedTensor matrix, @Nullable TopK top) {
        MatrixInput a = new MatrixInput("symeig", matrix);
        return a.run(() -> new SymmetricEigen(a, top));
    }

    /** Returns the eigenvalues in ascending order. */
    public DistributedTensor values() {
        return a.result(pairs.values());
    }

    /** Returns the eigenvectors as columns, with A's row keys. */
    public DistributedTensor vectors() {
        return vectors;
    }

    /** Returns how many of these eigenvalues are above the level of rounding in magnitude. */
    public long rank() {
        return Rank.of(magnitudes(), a.cutoff());
    }

    /** Returns the largest magnitude among these eigenvalues over the smallest. */
    public double conditionEstimate() {
        return Rank.condition(magnitudes());
    }

    /** Returns false if a {@link TopK} iteration ended short of its tolerance. */
    public boolean converged() {
        return pairs.converged();
    }

    /**
     * Estimates {@code |A V - V diag(w)| / |w|} in the Frobenius norm. It reads all of A, so it is large if A is not
     * symmetric.
     */
    public double residual() {
        return a.run(() -> {
            Tensor x = MatrixInput.probes(pairs.values().length);
            Tensor scaled = x.mul(Tensor.of(pairs.values(), pairs.values().length, 1));
            DistributedTensor v = Systems.wide(vectors);
            return a.relative(
                    a.exact().matmul(v.matmul(x)).sub(v.matmul(scaled)), Matrices.norm(Matrices.columnNorms(scaled)));
        });
    }

    /** As {@link Cholesky#asymmetry}, where the lower triangle is the ignored one. */
    public double asymmetry() {
        return a.run(() -> Systems.asymmetry(a.exact().transpose()));
    }

    /** Estimates {@code |V'V - I|} in the Frobenius norm. */
    public double orthogonalityLoss() {
        return a.run(() -> a.orthogonalityLoss(vectors));
    }

    /** Frees what the algorithm cached. The results stay usable, and are computed again when they are needed. */
    public void unpersist() {
        a.algebra().releaseAll();
    }

    private double[] magnitudes() {
        return Arrays.stream(pairs.values())
                .map(value -> -Math.abs(value))
                .sorted()
                .map(Math::abs)
                .toArray();
    }
}
