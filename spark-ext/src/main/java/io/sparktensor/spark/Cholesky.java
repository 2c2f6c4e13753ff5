package io.sparktensor.spark;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Determinant;
import io.sparktensor.spark.linalg.BlockedCholesky;
import io.sparktensor.spark.linalg.CholeskyFactor;
import io.sparktensor.spark.linalg.Diagonal;
import io.sparktensor.spark.linalg.Lazy;
import io.sparktensor.spark.linalg.Symmetry;
import java.util.function.Supplier;

/**
 * {@code A = L L'} for a symmetric positive definite matrix, which may be given as one triangle and zeros.
 *
 * <pre>{@code
 * Cholesky cholesky = Linalg.cholesky(a);
 * DistributedTensor x = cholesky.solve(b);
 * }</pre>
 *
 * <p>L is computed when this is made, and stays cached on the executors until {@link #unpersist}.
 */
public final class Cholesky implements Result {
    private final DistributedTensor a;
    private final Symmetry symmetry;
    private final CholeskyFactor factor;
    private final Supplier<Double> condition;

    private Cholesky(DistributedTensor a) {
        this.a = a;
        this.symmetry = Symmetry.forCholesky(a.blocks());
        DistributedTensor lower =
                symmetry.filled() == Symmetry.Filled.UPPER ? a.withoutKeys().transpose() : a;
        this.factor = new CholeskyFactor(BlockedCholesky.factor(lower.blocks(), false));
        this.condition = Lazy.of(() -> factor.condition(symmetry.norm()));
    }

    static Cholesky of(DistributedTensor matrix, double jitter) {
        return Systems.named("cholesky", () -> {
            if (!Double.isFinite(jitter) || jitter < 0) {
                throw Kind.ARGUMENT.error("the jitter must be finite and not negative, but is %s", jitter);
            }
            DistributedTensor given = Systems.matrix(matrix);
            Systems.requireSquare(given);
            DistributedTensor a = jitter == 0
                    ? given
                    : given.add(
                            Tensors.eye(
                                    given.spark(), given.dtype(), given.shape().size(0)),
                            jitter);
            return new Cholesky(a);
        });
    }

    /** Returns the lower triangular factor, with a positive diagonal and the row keys of A. */
    public DistributedTensor l() {
        return DistributedTensor.of(factor.l().borrowed()).withAxis(0, a, 0);
    }

    /**
     * Returns X with {@code A X = B}, computed and cached, in the dtype of L. A vector gives a vector. Refuses an A
     * that {@linkplain #isSingularToWorkingPrecision is singular to working precision}.
     */
    public DistributedTensor solve(DistributedTensor b) {
        return Systems.solve(a, b, factor::solve);
    }

    /** Returns the inverse of A, computed and cached. To solve a system, {@link #solve} is faster and more accurate. */
    public DistributedTensor inverse() {
        return Systems.named("inv", () -> DistributedTensor.of(factor.inverse()));
    }

    /** Returns the natural logarithm of the determinant of A. */
    public double logDeterminant() {
        return 2 * Determinant.of(Diagonal.of(factor.l()), 1).logAbsolute();
    }

    /** Estimates the condition number of A in the 1-norm, from below. Takes three thin solves, once. */
    public double conditionEstimate() {
        return condition.get();
    }

    /** Tells whether a solution would have no correct digit, judged with A scaled to a unit diagonal. */
    public boolean isSingularToWorkingPrecision() {
        return factor.isSingular();
    }

    /** Estimates {@code |A - L L'| / |A|} in the Frobenius norm, from products with a few random vectors. */
    public double residual() {
        DistributedTensor z = Systems.probes(a);
        DistributedTensor l = Systems.wide(l());
        return Systems.relativeDistance(
                Systems.wide(Systems.symmetric(a, symmetry)).matmul(z),
                l.matmul(l.transpose().matmul(z)));
    }

    /** Returns {@code |B - A X| / (|A| |X|)} in Frobenius norms, for a solution X . */
    public double residual(DistributedTensor x, DistributedTensor b) {
        return Systems.backwardError(Systems.symmetric(a, symmetry), x, b);
    }

    /** Estimates {@code |A - A'| / |A|} in the Frobenius norm, which is 0 if only one triangle was given. */
    public double asymmetry() {
        return symmetry.asymmetry();
    }

    /** Frees the cache. L stays valid, but any further use of it computes it again, and more slowly. */
    @Override
    public void unpersist() {
        factor.l().unpersist();
    }

    @Override
    public String toString() {
        return "Cholesky factor, " + a.dtype() + " " + a.shape();
    }
}
