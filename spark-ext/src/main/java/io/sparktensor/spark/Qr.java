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
    private final MatrixInput a;
    private final DistributedTensor r;
    private final Supplier<DistributedTensor> q;
    private final Supplier<Long> rank;
    private final Supplier<Double> condition;

    private Qr(MatrixInput a, DistributedQr factors) {
        this.a = a;
        this.r = a.result(factors.r());
        this.q = a.later(() -> a.keyedResult(factors.q(), 0));
        this.rank = a.later(() -> Spectrum.rank(a.algebra(), factors.r(), a.cutoff()));
        this.condition = a.later(() -> Spectrum.condition(a.algebra(), factors.r()));
    }

    static Qr of(DistributedTensor matrix) {
        MatrixInput a = new MatrixInput("qr", matrix);
        return a.factor(() -> new Qr(a, DistributedQr.of(a.algebra(), a.node())));
    }

    /** Returns Q, m x k, with A's row keys. Every call gives the same tensor, so persisting it also serves the checks. */
    public DistributedTensor q() {
        return q.get();
    }

    /** Returns the upper triangular R, k x n. */
    public DistributedTensor r() {
        return r;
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
            Tensor x = MatrixInput.probes(a.columns());
            DistributedTensor reduced = Systems.wide(r).matmul(x);
            return a.relative(a.exact().matmul(x).sub(Systems.wide(q()).matmul(reduced)), a.norm(reduced));
        });
    }

    /** Estimates {@code |Q'Q - I|} in the Frobenius norm, from products with a few vectors. */
    public double orthogonalityLoss() {
        return a.run(() -> a.orthogonalityLoss(q()));
    }

    @Override
    public void unpersist() {
        a.algebra().releaseAll();
    }
}
