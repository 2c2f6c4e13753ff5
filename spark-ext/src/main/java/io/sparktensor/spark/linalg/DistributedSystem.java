package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * The solution of one square system, which rests on no cache. A large one with few right-hand sides tries {@link
 * Refinement} first.
 *
 * @param condition estimates the condition number from the cached factors; for Cholesky's it takes the 1-norm of A
 */
public record DistributedSystem(Node x, DoubleUnaryOperator condition) {
    /** Solves with A, or with the lower triangle of one that is positive definite. */
    static DistributedSystem solve(Algebra algebra, Blocks a, Blocks b, boolean positiveDefinite, boolean checked) {
        NotFinite.refuse(b, "B");
        if (!Refinement.suits(a, b)) {
            return direct(algebra, a, b, positiveDefinite, checked);
        }
        Node cached = algebra.keep(Node.of(a));
        DistributedSystem solved = refined(algebra, algebra.blocks(cached), b, positiveDefinite)
                .orElseGet(() -> direct(algebra, algebra.blocks(cached), b, positiveDefinite, checked));
        algebra.release(cached);
        return solved;
    }

    private static DistributedSystem direct(
            Algebra algebra, Blocks a, Blocks b, boolean positiveDefinite, boolean checked) {
        if (positiveDefinite) {
            algebra.chose("Cholesky in tiles");
            CholeskyFactor factor = new CholeskyFactor(BlockedCholesky.factor(a, false));
            algebra.hold(factor.l());
            return new DistributedSystem(Node.of(Algebra.saved(factor.solve(b, checked))), factor::condition);
        }
        LuSystem lu = LuSystem.factor(algebra, a, true);
        return new DistributedSystem(
                Node.of(Algebra.saved(lu.solve(b, checked))),
                unused -> lu.factors().condition());
    }

    /** Returns nothing where float32 does not do, be it for its range or its digits. */
    static Optional<DistributedSystem> refined(Algebra algebra, Blocks a, Blocks b, boolean positiveDefinite) {
        Node rounded = algebra.keep(Node.of(a).to(DType.FLOAT32));
        Node factors = rounded;
        try {
            LuFactors lu = positiveDefinite ? null : BlockedLu.factor(algebra.blocks(rounded), true);
            Blocks packed = lu == null ? BlockedCholesky.factor(algebra.blocks(rounded), false) : lu.packed();
            factors = algebra.hold(packed);
            algebra.release(rounded);
            UnaryOperator<Tensor> solver =
                    lu == null ? sides -> BlockedTriangles.ofCholesky(packed).solve(sides, false) : lu::substitute;
            Optional<Tensor> x = Refinement.solve(a, positiveDefinite, solver, b.collect("right-hand sides"));
            if (x.isPresent()) {
                algebra.chose((positiveDefinite ? "Cholesky" : "LU") + " in float32, refinement in float64");
                return Optional.of(new DistributedSystem(
                        Node.of(x.get()),
                        lu == null ? new CholeskyFactor(packed)::condition : unused -> lu.condition()));
            }
        } catch (TensorException error) {
            // What is wrong with A itself comes up again in float64.
            if (error.kind() == Kind.FILE) {
                throw error;
            }
        }
        algebra.release(rounded, factors);
        return Optional.empty();
    }
}
