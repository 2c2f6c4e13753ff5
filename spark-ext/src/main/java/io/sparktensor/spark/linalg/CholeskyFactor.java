package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.linalg.Conditioning;
import io.sparktensor.linalg.TriangularSystems;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The lower factor of {@code A = L L'}, and what follows from it. */
public final class CholeskyFactor {
    private final Blocks l;
    private final BlockedTriangles triangles;
    private final Supplier<Double> scaledCondition = Lazy.of(this::judge);

    public CholeskyFactor(Blocks l) {
        this.l = l;
        this.triangles = BlockedTriangles.ofCholesky(l);
    }

    public Blocks l() {
        return l;
    }

    /** Estimates the condition number in the 1-norm, given that norm of A. */
    public double condition(double norm) {
        return Conditioning.estimate(triangles, norm);
    }

    public boolean isSingular() {
        return Conditioning.isSingular(l.dtype(), triangles.order(), scaledCondition.get());
    }

    /** Returns {@code inv(A) B}. If {@code checked}, it refuses an A that is singular to working precision. */
    public Blocks solve(Blocks b, boolean checked) {
        if (checked) {
            Conditioning.requireRegular(l.dtype(), triangles.order(), scaledCondition.get());
        }
        return triangles.solve(b);
    }

    public Blocks inverse(boolean checked) {
        return solve(
                RowPermutation.ofIdentity(
                        l, IntStream.range(0, triangles.order()).toArray()),
                checked);
    }

    private double judge() {
        Algebra algebra = Algebra.on(l);
        Node lower = triangles.part(Triangle.LOWER);
        double[] rowNorms = algebra.rowNorms(lower);
        if (!Arrays.stream(rowNorms).allMatch(Double::isFinite)) {
            algebra.requireFinite(lower, "the lower factor");
        }
        double[] diagonal = Diagonal.of(l);
        TriangularSystems.requireInvertible(diagonal);
        return Conditioning.ofCholesky(triangles, diagonal, rowNorms);
    }
}
