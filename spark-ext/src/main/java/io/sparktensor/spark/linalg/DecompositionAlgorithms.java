package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.linalg.DecompositionKernel;
import io.sparktensor.linalg.LocalQr;
import io.sparktensor.linalg.Rank;
import io.sparktensor.program.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Runs a {@link DecompositionKernel} on one matrix that is too large for one task. */
final class DecompositionAlgorithms {
    private final Algebra algebra;

    private DecompositionAlgorithms(Algebra algebra) {
        this.algebra = algebra;
    }

    /** Returns nothing for the general eigenproblem, which stays in one task. */
    static Optional<Outcome> run(Algebra algebra, DecompositionKernel kernel, List<Node> operands) {
        DecompositionAlgorithms algorithms = new DecompositionAlgorithms(algebra);
        Node a = operands.get(0);
        if (kernel instanceof DecompositionKernel.GeneralEigen) {
            return Optional.empty();
        } else if (kernel instanceof DecompositionKernel.Qr qr) {
            return Optional.of(algorithms.qr(a, qr.complete()));
        } else if (kernel instanceof DecompositionKernel.Svd svd) {
            return Optional.of(algorithms.svd(a, svd.complete()));
        } else if (kernel instanceof DecompositionKernel.SymmetricEigen symeig) {
            return Optional.of(
                    symeig.withVectors()
                            ? DistributedEigen.of(algebra, a, symeig.upper(), null)
                                    .outcome()
                            : Outcome.of(Node.of(Tensor.of(DistributedEigen.values(algebra, a, symeig.upper())))));
        }
        return Optional.of(Outcome.of(algorithms.outputs(kernel, operands)));
    }

    private List<Node> outputs(DecompositionKernel kernel, List<Node> operands) {
        Node a = operands.get(0);
        Node last = operands.get(operands.size() - 1);
        if (kernel instanceof DecompositionKernel.Geqrf) {
            Caqr factors = geqrf(a);
            return List.of(Node.of(factors.packed()), Node.of(Tensor.of(factors.tau())));
        } else if (kernel instanceof DecompositionKernel.Orgqr) {
            Node identity =
                    Algebra.identity(Algebra.height(a), Algebra.width(a), 0).to(a.dtype());
            return List.of(algebra.hold(Caqr.multiplyUpper(
                    algebra.blocks(a), algebra.fetch(last).toDoubleArray(), algebra.blocks(identity))));
        } else if (kernel instanceof DecompositionKernel.Ormqr ormqr) {
            double[] tau = algebra.fetch(operands.get(1)).toDoubleArray();
            return List.of(
                    algebra.hold(Caqr.multiply(algebra.blocks(a), tau, algebra.blocks(last), ormqr.transpose())));
        } else if (kernel instanceof DecompositionKernel.Gels gels) {
            return gels(a, last, gels.checked());
        } else if (kernel instanceof DecompositionKernel.MinimumNorm minimumNorm) {
            return minimumNorm(minimumNorm, a, last);
        } else if (kernel instanceof DecompositionKernel.PseudoInverse pinv) {
            return List.of(pseudoInverse(a, pinv.cutoff()));

        } else if (kernel instanceof DecompositionKernel.SingularValues) {
            return List.of(Node.of(Tensor.of(DistributedSvd.values(algebra, a))));
        }
        throw new IllegalArgumentException("no distributed algorithm runs " + kernel);
    }

    private Outcome qr(Node a, boolean complete) {
        DistributedQr qr = DistributedQr.of(algebra, a);
        if (!complete) {
            return new Outcome(qr, List.of(qr::q, qr::r), 0);
        }
        Node r = qr.r();
        Node zeros = Algebra.zeros(r.dtype(), Algebra.height(a) - Algebra.height(r), Algebra.width(r));
        return Outcome.of(DistributedQr.completed(algebra, qr.q()), algebra.stacked(r, zeros));
    }

    private Caqr geqrf(Node a) {
        Node cached = algebra.keepFinite(a, "A");
        Caqr factors = Caqr.factor(algebra.blocks(cached));
        algebra.release(cached);
        algebra.hold(factors.packed());
        return factors;
    }

    private List<Node> gels(Node a, Node b, boolean checked) {
        algebra.requireFinite(b, "B");
        long rows = Algebra.height(a);
        long columns = Algebra.width(a);
        if (rows < columns) {
            algebra.requireFinite(a, "A");
        }
        Caqr factors = geqrf(rows < columns ? algebra.transposed(a) : a);
        int count = factors.tau().length;
        Node packed = algebra.hold(factors.packed());
        Node r = algebra.rows(packed, 0, count);
        Node triangle = Algebra.upperOf(r, r.like(0));
        if (checked && Spectrum.rank(algebra, triangle, Rank.cutoff(a.dtype(), rows, columns)) < count) {
            double condition = Spectrum.condition(algebra, Spectrum.divided(triangle, algebra.columnNorms(triangle)));
            throw LocalQr.rankDeficient(a.dtype(), condition);
        }
        if (rows < columns) {
            Node y = algebra.solve(Triangle.LOWER, algebra.transposed(r), b);
            Node padded = algebra.stacked(y, Algebra.zeros(b.dtype(), columns - rows, Algebra.width(b)));
            return List.of(
                    algebra.hold(Caqr.multiply(factors.packed(), factors.tau(), algebra.blocks(padded), false)),
                    algebra.transposed(packed));
        }
        Node rotated = algebra.hold(Caqr.multiply(factors.packed(), factors.tau(), algebra.blocks(b), true));
        Node x = algebra.solve(Triangle.UPPER, r, algebra.rows(rotated, 0, count));
        return List.of(algebra.stacked(x, algebra.rows(rotated, count, rows - count)), packed);
    }

    private List<Node> minimumNorm(DecompositionKernel.MinimumNorm kernel, Node a, Node b) {
        DistributedLeastSquares fit =
                DistributedLeastSquares.of(algebra, new LeastSquaresProblem(a, b, null, false, 0, kernel.rcond()));
        List<Tensor> summary = kernel.summary(fit.residualNorms(), fit.rank(), () -> DistributedSvd.values(algebra, a));
        return Stream.concat(Stream.of(fit.x()), summary.stream().map(Node::of)).toList();
    }

    private Node pseudoInverse(Node a, double cutoff) {
        DistributedSvd svd = DistributedSvd.of(algebra, a);
        int rank = Rank.of(svd.s(), cutoff);
        Node scaled = algebra.columns(svd.v().get(), 0, rank)
                .to(DType.FLOAT64)
                .over(Algebra.row(Arrays.copyOf(svd.s(), rank)));
        return algebra.times(
                scaled,
                algebra.transposed(algebra.columns(svd.u().get(), 0, rank).to(DType.FLOAT64)));
    }

    private Outcome svd(Node a, boolean complete) {
        DistributedSvd svd = DistributedSvd.of(algebra, a);
        UnaryOperator<Node> sized = vectors -> complete ? DistributedQr.completed(algebra, vectors) : vectors;
        return new Outcome(
                svd,
                List.of(
                        () -> sized.apply(svd.u().get()),
                        () -> Node.of(Tensor.of(svd.s())),
                        () -> sized.apply(svd.v().get())),
                0);
    }
}
