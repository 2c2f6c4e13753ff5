package io.sparktensor.spark;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Rank;
import io.sparktensor.spark.linalg.DistributedEigen;
import io.sparktensor.spark.linalg.Symmetry;
import io.sparktensor.spark.linalg.Truncation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * {@code A V = V diag(w)} for a symmetric matrix, which may be given as one triangle and zeros: all eigenvalues, or the
 * k largest. The largest component of each eigenvector is positive.
 */
public final class SymmetricEigen implements Result {
    private final MatrixInput a;
    private final Symmetry symmetry;
    private final DistributedEigen pairs;
    private final DistributedTensor vectors;

    private SymmetricEigen(MatrixInput a, @Nullable TopK top) {
        if (a.rows() != a.columns()) {
            throw Kind.SHAPE.error("A must be square, not of shape %s", a.node().shape());
        }
        this.a = a;
        Truncation truncation = top == null ? null : top.on(a);
        this.symmetry = Symmetry.forEigenvalues(a.blocks());
        this.pairs = DistributedEigen.of(a.algebra(), a.node(), symmetry.filled() != Symmetry.Filled.LOWER, truncation);
        this.vectors = a.keyedResult(pairs.vectors(), 0);
    }

    static SymmetricEigen of(DistributedTensor matrix, @Nullable TopK top) {
        MatrixInput a = new MatrixInput("symeig", matrix);
        SymmetricEigen eigen = a.factor(() -> new SymmetricEigen(a, top));
        return a.converged(eigen, eigen.pairs.shortfall());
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

    /** Returns false only for the partial result of a {@link NotConvergedException}. */
    public boolean converged() {
        return pairs.shortfall() == 0;
    }

    /** Estimates {@code |A V - V diag(w)| / |w|} in the Frobenius norm. */
    public double residual() {
        return a.run(() -> {
            Tensor x = MatrixInput.probes(pairs.values().length);
            Tensor scaled = x.mul(Tensor.of(pairs.values(), pairs.values().length, 1));
            DistributedTensor v = Systems.wide(vectors);
            return a.relative(
                    Systems.symmetric(a.exact(), symmetry).matmul(v.matmul(x)).sub(v.matmul(scaled)),
                    Matrices.norm(Matrices.columnNorms(scaled)));
        });
    }

    /** As {@link Cholesky#asymmetry}. */
    public double asymmetry() {
        return symmetry.asymmetry();
    }

    /** Estimates {@code |V'V - I|} in the Frobenius norm. */
    public double orthogonalityLoss() {
        return a.run(() -> a.orthogonalityLoss(vectors));
    }

    @Override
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
