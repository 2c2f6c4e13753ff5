package io.sparktensor.spark;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.linalg.DistributedQr;
import io.sparktensor.spark.linalg.Spectrum;
import java.util.function.Supplier;

/**
 * {@code A = Q R} for an m x n matrix, with k = min(m, n) orthonormal columns in Q and no negative value on R's
 * diagonal. R is computed at once. Q costs nothing until it is asked for; for a tall matrix it then reads A again, so
 * persist an A that is costly to compute.
 */
public final class Qr implements Result {
    private final LinalgCall a;

    private final Supplier<Long> rank;
    private final Supplier<Double> condition;

    Qr(LinalgCall a) {
        DistributedQr factors = a.details(DistributedQr.class);
        this.a = a;
        this.rank = a.later(() -> Spectrum.rank(a.algebra(), factors.r(), a.cutoff()));
        this.condition = a.later(() -> Spectrum.condition(a.algebra(), factors.r()));
    }

    /** Returns Q, m x k, with A's row keys. Every call gives the same tensor, so persisting it also serves the checks. */
    public DistributedTensor q() {
        return a.output(0);
    }

    /** Returns the upper triangular R, k x n. */
    public DistributedTensor r() {
        return a.output(1);
    }

    /** Returns the numerical rank, judged with A's columns scaled to one norm. */
    public long rank() {
        return rank.get();
    }

    /** Returns A's largest singular value over its smallest: exact for a tall or small A, else a close lower bound. */
    public double conditionEstimate() {
        return condition.get();
    }

    /** Estimates {@code |A - Q R| / |A|} in the Frobenius norm, from products with a few vectors. */
    public double residual() {
        return a.run(() -> {
            Tensor x = LinalgCall.probes(a.columns());
            DistributedTensor reduced = Systems.wide(r()).matmul(x);
            return a.relative(a.exact().matmul(x).sub(Systems.wide(q()).matmul(reduced)), a.norm(reduced));
        });
    }

    /** Estimates {@code |Q'Q - I|} in the Frobenius norm, from products with a few vectors. */
    public double orthogonalityLoss() {
        return a.run(() -> a.orthogonalityLoss(q()));
    }

    @Override
    public void unpersist() {
        a.release();
    }
}
