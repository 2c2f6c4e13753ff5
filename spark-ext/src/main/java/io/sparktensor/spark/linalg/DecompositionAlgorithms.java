package io.sparktensor.spark.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.linalg.DecompositionKernel;
import io.sparktensor.linalg.LocalQr;
import io.sparktensor.linalg.Rank;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.distributed.ClusterEngine;
import io.sparktensor.spark.distributed.MatrixAlgorithms;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs a {@link DecompositionKernel} on one matrix that is too large for one task. */
public final class DecompositionAlgorithms {
    private final Algebra algebra;

    private DecompositionAlgorithms(Algebra algebra) {
        this.algebra = algebra;
    }

    /** Returns the kernel's outputs, or nothing for the general eigenproblem, which stays in one task. */
    public static Optional<List<Blocks>> apply(
            MatrixAlgorithms parts, DecompositionKernel kernel, List<Blocks> operands) {
        if (kernel instanceof DecompositionKernel.GeneralEigen) {
            return Optional.empty();
        }
        Algebra algebra = new Algebra(new ClusterEngine(operands.get(0).spark(), parts));
        List<Node> nodes = operands.stream().map(Node::of).toList();
        try {
            List<Node> results = new DecompositionAlgorithms(algebra).run(kernel, nodes);
            return Optional.of(IntStream.range(0, kernel.outputs().size())
                    .mapToObj(i -> algebra.holdingAll(
                            results.get(i).to(kernel.outputs().get(i).dtype())))
                    .toList());
        } catch (TensorException error) {
            algebra.releaseAll();
            throw error.at(kernel.operator());
        } finally {
            algebra.releaseAll();
        }
    }

    private List<Node> run(DecompositionKernel kernel, List<Node> operands) {
        Node a = operands.get(0);
        Node last = operands.get(operands.size() - 1);
        if (kernel instanceof DecompositionKernel.Qr qr) {
            return qr(a, qr.complete());
        } else if (kernel instanceof DecompositionKernel.Geqrf) {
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
        } else if (kernel instanceof DecompositionKernel.Gels) {
            return gels(a, last);
        } else if (kernel instanceof DecompositionKernel.MinimumNorm minimumNorm) {
            return minimumNorm(minimumNorm, a, last);
        } else if (kernel instanceof DecompositionKernel.PseudoInverse pinv) {
            return List.of(pseudoInverse(a, pinv.cutoff()));
        } else if (kernel instanceof DecompositionKernel.Svd svd) {
            return svd(a, svd.complete());
        } else if (kernel instanceof DecompositionKernel.SymmetricEigen symeig) {
            DistributedEigen eigen = DistributedEigen.of(algebra, a, symeig.upper(), null);
            return List.of(Node.of(Tensor.of(eigen.values())), eigen.vectors());
        } else if (kernel instanceof DecompositionKernel.SingularValues) {
            return List.of(Node.of(Tensor.of(DistributedSvd.values(algebra, a))));
        }
        throw new IllegalArgumentException("no distributed algorithm runs " + kernel);
    }

    private List<Node> qr(Node a, boolean complete) {
        DistributedQr qr = DistributedQr.of(algebra, a);
        Node r = qr.r();
        if (!complete) {
            return List.of(qr.q(), r);
        }
        Node zeros = Algebra.zeros(r.dtype(), Algebra.height(a) - Algebra.height(r), Algebra.width(r));
        return List.of(DistributedQr.completed(algebra, qr.q()), algebra.stacked(r, zeros));
    }

    private Caqr geqrf(Node a) {
        Node cached = algebra.keepFinite(a, "A");
        Caqr factors = Caqr.factor(algebra.blocks(cached));
        algebra.release(cached);
        algebra.hold(factors.packed());
        return factors;
    }

    private List<Node> gels(Node a, Node b) {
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
        if (Spectrum.rank(algebra, triangle, Rank.cutoff(a.dtype(), rows, columns)) < count) {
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

    private List<Node> svd(Node a, boolean complete) {
        DistributedSvd svd = DistributedSvd.of(algebra, a);
        UnaryOperator<Node> sized = vectors -> complete ? DistributedQr.completed(algebra, vectors) : vectors;
        return List.of(
                sized.apply(svd.u().get()),
                Node.of(Tensor.of(svd.s())),
                sized.apply(svd.v().get()));
    }
}
