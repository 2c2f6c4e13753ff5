package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Conditioning;
import io.sparktensor.linalg.Determinant;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.linalg.TriangularSystems;
import io.sparktensor.spark.block.Blocks;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The factors of {@code A = P L U}, and what follows from them. */
public final class LuFactors implements Conditioning.Judged {
    private final Blocks packed;
    private final int[] swaps;
    private final double norm;
    private double @Nullable [] diagonal;
    private double condition = Double.NaN;

    LuFactors(Blocks packed, int[] swaps, double norm) {
        this.packed = packed;
        this.swaps = swaps;
        this.norm = norm;
    }

    /** Returns {@code inv(A) B} for factors that a user gave. */
    static Blocks solve(Blocks packed, int[] swaps, Blocks b, boolean checked) {
        LuFactors factors = new LuFactors(packed, swaps, Double.NaN);
        int[] order = factors.rowOrder();
        NotFinite.refuse(packed, "LU");
        TriangularSystems.requireInvertible(factors.diagonal());
        if (checked) {
            Conditioning.requireRegular(packed.dtype(), order.length, Conditioning.ofLu(BlockedTriangles.ofLu(packed)));
        }
        return factors.substitute(b, order);
    }

    /** Returns L below the diagonal and U on and above it. */
    public Blocks packed() {
        return packed;
    }

    /** Returns LAPACK's 1-based row swaps, as int32. */
    public Tensor pivots() {
        return Tensor.of(swaps.clone());
    }

    /** Returns the order in which {@code L U} has the rows of A. */
    public int[] rowOrder() {
        return Pivots.rowOrder(swaps, packed.shape().intSize(0));
    }

    /** Returns the 1-based position of the first zero pivot, or 0. */
    public int info() {
        double[] pivots = diagonal();
        return IntStream.range(0, pivots.length)
                        .filter(i -> pivots[i] == 0)
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    public Determinant determinant() {
        return Determinant.of(diagonal(), Pivots.sign(swaps));
    }

    /** Estimates the condition number of a square A in the 1-norm. */
    @Override
    public synchronized double condition() {
        if (Double.isNaN(condition)) {
            condition =
                    info() != 0 ? Double.POSITIVE_INFINITY : Conditioning.estimate(BlockedTriangles.ofLu(packed), norm);
        }
        return condition;
    }

    /** Returns {@code inv(A) B}, whatever the condition. */
    Blocks substitute(Blocks b) {
        return substitute(b, rowOrder());
    }

    /** As {@link #substitute(Blocks)}, for a few local columns. */
    Tensor substitute(Tensor b) {
        return BlockedTriangles.ofLu(packed).solve(b.indexSelect(0, Tensor.of(rowOrder())), false);
    }

    private Blocks substitute(Blocks b, int[] order) {
        Blocks exchanged = RowPermutation.apply(packed, b, order);
        try {
            return BlockedTriangles.ofLu(packed).solve(exchanged);
        } finally {
            exchanged.unpersist();
        }
    }

    /** Returns the inverse, whatever the condition. */
    Blocks inverse() {
        return BlockedTriangles.ofLu(packed).solve(RowPermutation.ofIdentity(packed, rowOrder()));
    }

    private synchronized double[] diagonal() {
        if (diagonal == null) {
            diagonal = Diagonal.of(packed);
        }
        return diagonal;
    }
}
