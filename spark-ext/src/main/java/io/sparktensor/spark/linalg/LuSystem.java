package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.linalg.Conditioning;
import io.sparktensor.linalg.Equilibration;
import io.sparktensor.linalg.LocalLu;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.runtime.Actions;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Solves with a square matrix and its LU factors, by the rules of {@link Conditioning}. */
public final class LuSystem {
    private final Blocks a;
    private final LuFactors plain;
    private final Algebra algebra;
    private final Supplier<Conditioning.Chosen<LuFactors>> chosen = Lazy.of(this::choose);

    private LuSystem(Algebra algebra, Blocks a, LuFactors factors) {
        this.a = a.withKeys(Map.of());
        this.plain = factors;
        this.algebra = algebra;
    }

    /** Factors a matrix. The algebra holds these factors, and any of the equilibrated matrix. */
    static LuSystem factor(Algebra algebra, Blocks a, boolean pivot) {
        algebra.chose(BlockedLu.needsTournament(a) ? "LU with tournament pivoting" : "LU in tiles");
        LuFactors factors = BlockedLu.factor(a, pivot);
        algebra.hold(factors.packed());
        return new LuSystem(algebra, a, factors);
    }

    /** Returns the factors of A as it was given. */
    public LuFactors factors() {
        return plain;
    }

    public boolean isSingular() {
        return Conditioning.isSingular(
                a.dtype(), a.shape().intSize(0), chosen.get().factors().condition());
    }

    /** Returns {@code inv(A) B}, computed and cached. If {@code checked}, it refuses an A that is singular to working precision. */
    public Blocks solve(Blocks b, boolean checked) {
        if (!checked) {
            return plain.substitute(b);
        }
        LuFactors factors = regular();
        Equilibration scales = chosen.get().scales();
        if (scales == null) {
            return factors.substitute(b);
        }
        Blocks y = factors.substitute(scaled(b, Algebra.column(scales.rows())));
        Blocks x = scaled(y, Algebra.column(scales.columns()));
        x.persist();
        Actions.compute("undoing the equilibration", List.of(x.rdd()));
        y.unpersist();
        return x;
    }

    public Blocks inverse(boolean checked) {
        if (!checked) {
            return plain.inverse();
        }
        long order = a.shape().size(0);
        return chosen.get().scales() == null
                ? regular().inverse()
                : solve(algebra.blocks(Algebra.identity(order, order, 0).to(a.dtype())), true);
    }

    private LuFactors regular() {
        LuFactors factors = chosen.get().factors();
        if (factors.info() != 0) {
            throw LocalLu.singular(factors.info());
        }
        Conditioning.requireRegular(a.dtype(), a.shape().intSize(0), factors.condition());
        return factors;
    }

    private Conditioning.Chosen<LuFactors> choose() {
        return Conditioning.choose(a.dtype(), a.shape().intSize(0), plain, this::largest, scales -> {
            LuFactors factors =
                    BlockedLu.factor(scaled(a, Algebra.column(scales.rows()), Algebra.row(scales.columns())), true);
            algebra.hold(factors.packed());
            return factors;
        });
    }

    private double[] largest(boolean ofRows, double[] scales) {
        Node magnitudes =
                Node.of(a).to(DType.FLOAT64).abs().times(ofRows ? Algebra.row(scales) : Algebra.column(scales));
        return algebra.fetch(algebra.engine().reduce(Reduction.MAXIMUM, magnitudes, ofRows ? 1 : 0))
                .toDoubleArray();
    }

    private Blocks scaled(Blocks matrix, Node... factors) {
        Node values = Node.of(matrix.withKeys(Map.of())).to(DType.FLOAT64);
        return algebra.blocks(Stream.of(factors).reduce(values, Node::times).to(matrix.dtype()));
    }
}
