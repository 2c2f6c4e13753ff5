package io.sparktensor.spark;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Conditioning;
import io.sparktensor.linalg.Determinant;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.distributed.Keys;
import io.sparktensor.spark.linalg.BlockedCholesky;
import io.sparktensor.spark.linalg.ConditionEstimate;
import io.sparktensor.spark.linalg.Diagonal;
import io.sparktensor.spark.linalg.Norms;
import java.util.function.UnaryOperator;

/**
 * {@code A = L L'} for a symmetric positive definite matrix, of which only the lower triangle is read.
 *
 * <pre>{@code
 * Cholesky cholesky = Linalg.cholesky(a);
 * DistributedTensor x = cholesky.solve(b);
 * }</pre>
 *
 * <p>L is computed when this is made, and stays cached on the executors until {@link #unpersist}.
 */
public final class Cholesky {
    private final DistributedTensor a;
    private final Blocks factor;
    private double condition = Double.NaN;

    private Cholesky(DistributedTensor a, Blocks factor) {
        this.a = a;
        this.factor = factor;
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
            return new Cholesky(a, BlockedCholesky.factor(a.blocks(), false));
        });
    }

    /** Returns the lower triangular factor, with a positive diagonal and the row keys of A. */
    public DistributedTensor l() {
        return DistributedTensor.of(factor.withKeys(Keys.selected(a.keys(), 0)));
    }

    /**
     * Returns X with {@code A X = B}, computed and cached, in the dtype of L. A vector gives a vector. Logs a warning
     * if A {@linkplain #isSingularToWorkingPrecision is singular to working precision}.
     */
    public DistributedTensor solve(DistributedTensor b) {
        return Systems.solve(a, b, sides -> {
            Conditioning.warnIfSingular(a.dtype(), conditionEstimate());
            return BlockedCholesky.solve(factor, sides);
        });
    }

    /** Returns the inverse of A, computed and cached. To solve a system, {@link #solve} is faster and more accurate. */
    public DistributedTensor inverse() {
        Conditioning.warnIfSingular(a.dtype(), conditionEstimate());
        return DistributedTensor.of(BlockedCholesky.inverse(factor));
    }

    /** Returns the natural logarithm of the determinant of A. */
    public double logDeterminant() {
        return 2 * Determinant.of(Diagonal.of(factor), 1).logAbsolute();
    }

    /** Estimates the condition number of A in the 1-norm, from below. Takes a pass over A and three thin solves, once. */
    public synchronized double conditionEstimate() {
        if (Double.isNaN(condition)) {
            UnaryOperator<Blocks> solver = sides -> BlockedCholesky.solve(factor, sides);
            condition = ConditionEstimate.of(factor, Norms.ofSymmetric(a.blocks()), solver, solver);
        }
        return condition;
    }

    /** Tells whether the condition estimate is so large that a solution may have no correct digit. */
    public boolean isSingularToWorkingPrecision() {
        return Conditioning.isSingularToWorkingPrecision(a.dtype(), conditionEstimate());
    }

    /** Estimates {@code |A - L L'| / |A|} in the Frobenius norm, from products with a few random vectors. */
    public double residual() {
        DistributedTensor z = Systems.probes(a);
        DistributedTensor l = Systems.wide(l());
        return Systems.relativeDistance(
                Systems.symmetricTimes(a, z), l.matmul(l.transpose().matmul(z)));
    }

    /** Returns {@code |B - A X| / (|A| |X|)} in Frobenius norms, for a solution X and all of A as it was given. */
    public double residual(DistributedTensor x, DistributedTensor b) {
        return Systems.backwardError(a, x, b);
    }

    /**
     * Estimates how far the given matrix is from the symmetric one that was factored, relative to that one, in the
     * Frobenius norm. Well above the rounding error, it shows that the ignored upper triangle differs from the lower.
     */
    public double asymmetry() {
        return Systems.asymmetry(a);
    }

    /** Frees the cache. L stays valid, but any further use of it computes it again, and more slowly. */
    public void unpersist() {
        factor.unpersist();
    }

    @Override
    public String toString() {
        return "Cholesky factor, " + a.dtype() + " " + a.shape();
    }
}
