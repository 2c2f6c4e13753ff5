package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.Conditioning;
import io.sparktensor.linalg.Determinant;
import io.sparktensor.linalg.LocalLu;
import io.sparktensor.linalg.Pivots;
import io.sparktensor.spark.block.Blocks;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The factors of {@code A = P L U}, and what follows from them. */
public final class LuFactors {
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

    /** Returns {@code inv(A) B} for the packed factors and the swaps of A. */
    static Blocks solve(Blocks packed, int[] swaps, Blocks b) {
        Blocks exchanged = RowPermutation.apply(
                packed, b, Pivots.rowOrder(swaps, packed.shape().intSize(0)));
        try {
            return substitute(packed, exchanged);
        } finally {
            exchanged.unpersist();
        }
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
    public synchronized double condition() {
        if (Double.isNaN(condition)) {
            condition = info() != 0
                    ? Double.POSITIVE_INFINITY
                    : ConditionEstimate.of(packed, norm, this::solveFew, this::solveFewTransposed);
        }
        return condition;
    }

    /** Returns {@code inv(A) B}; refuses a singular A, and warns of one that nearly is. */
    public Blocks solve(Blocks b) {
        requireInvertible();
        return solve(packed, swaps, b);
    }

    public Blocks inverse() {
        requireInvertible();
        return substitute(packed, RowPermutation.ofIdentity(packed, rowOrder()));
    }

    private void requireInvertible() {
        if (info() != 0) {
            throw LocalLu.singular(info());
        }
        Conditioning.warnIfSingular(packed.dtype(), condition());
    }

    private static Blocks substitute(Blocks packed, Blocks exchanged) {
        return BlockedTriangularSolve.solve(
                packed, exchanged, Sweep.with(Triangle.UNIT_LOWER), Sweep.with(Triangle.UPPER));
    }

    /** Leaves out P, which only reorders the columns of the inverse and so does not change its norm. */
    private Blocks solveFew(Blocks b) {
        return substitute(packed, b);
    }

    private Blocks solveFewTransposed(Blocks b) {
        return BlockedTriangularSolve.solve(
                packed, b, Sweep.withTransposeOf(Triangle.UPPER), Sweep.withTransposeOf(Triangle.UNIT_LOWER));
    }

    private synchronized double[] diagonal() {
        if (diagonal == null) {
            diagonal = Diagonal.of(packed);
        }
        return diagonal;
    }
}
