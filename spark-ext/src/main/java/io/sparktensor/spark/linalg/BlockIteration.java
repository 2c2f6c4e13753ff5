package io.sparktensor.spark.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.linalg.LocalEigen;
import io.sparktensor.linalg.Order;
import io.sparktensor.linalg.Truncation;
import io.sparktensor.ops.RandomNodes;
import io.sparktensor.program.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The largest singular values or eigenvalues, by randomized block iteration in Knyazev's locally optimal form. From a
 * random block X with some columns to spare, until each wanted residual is within the tolerance of its own value:
 *
 * <pre>
 * Z = Q of [X, residuals of X, the X before]
 * X = the best vectors in the span of Z        from the SVD of A Z, or the eigenvectors of Z' A Z
 * </pre>
 *
 * Keeping the X before makes the rate depend on the square root of the gap in the spectrum, as Lanczos's does.
 */
final class BlockIteration {
    /** A residual within this many roundings of the matrix's norm is as good as LAPACK's. */
    private static final int ROUNDINGS = 2;

    /** After so many iterations without gain, a residual that rounding can explain has reached its floor. */
    private static final int PATIENCE = 12;

    private static final int LEAST_SPARE = 8;

    /**
     * The best vectors of a subspace, largest value first.
     *
     * @param norm the largest magnitude among all its values
     * @param partner for an SVD, the vectors of the other side
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Ritz(double[] values, double norm, Node vectors, Node partner, Node residuals) {}

    /** The shortfall is as in {@link DistributedSvd}. */
    private record Outcome(Ritz ritz, double shortfall) {}

    private BlockIteration() {}

    /** Tells whether the subspace is much smaller than the whole space. */
    static boolean suits(Truncation top, long order) {
        return 2 * 3 * blockWidth(top) <= order;
    }

    /** Iterates on a cached float64 matrix. */
    static DistributedSvd singularTriplets(Algebra algebra, Node a, Truncation top) {
        if (Algebra.height(a) < Algebra.width(a)) {
            Node transposed = algebra.keep(algebra.transposed(a));
            DistributedSvd svd = singularTriplets(algebra, transposed, top).swapped();
            algebra.release(transposed);
            return svd;
        }
        int width = (int) blockWidth(top);
        Outcome outcome = iterate(algebra, Algebra.width(a), top, basis -> {
            Node image = algebra.keep(algebra.times(a, basis));
            DistributedSvd small = DistributedSvd.of(algebra, image);
            double[] values = Arrays.copyOf(small.s(), width);
            Node u = algebra.keep(algebra.columns(small.u().get(), 0, width));
            Node v = algebra.keep(algebra.times(basis, algebra.columns(small.v().get(), 0, width)));
            algebra.release(image);
            Node back = algebra.transposed(algebra.times(algebra.transposed(u), a));
            return new Ritz(values, values[0], v, u, algebra.keep(back.minus(v.times(Algebra.row(values)))));
        });
        Node v = algebra.columns(outcome.ritz().vectors(), 0, top.count());
        Node u = algebra.columns(outcome.ritz().partner(), 0, top.count());
        Node signs = Algebra.row(algebra.signs(v));
        return new DistributedSvd(
                () -> u.times(signs),
                Arrays.copyOf(outcome.ritz().values(), top.count()),
                () -> v.times(signs),
                outcome.shortfall());
    }

    /** Iterates on a cached, symmetric float64 matrix. */
    static DistributedEigen eigenpairs(Algebra algebra, Node a, Truncation top) {
        int width = (int) blockWidth(top);
        Outcome outcome = iterate(algebra, Algebra.width(a), top, basis -> {
            Node image = algebra.keep(algebra.times(a, basis));
            DistributedEigen small = smallEigen(algebra, algebra.times(algebra.transposed(basis), image));
            double[] all = small.values();
            int[] largest = Arrays.copyOf(Order.descending(all), width);
            double[] values = IntStream.of(largest).mapToDouble(i -> all[i]).toArray();
            Node mix = algebra.columns(small.vectors(), largest);
            Node vectors = algebra.keep(algebra.times(basis, mix));
            Node residuals = algebra.keep(algebra.times(image, mix).minus(vectors.times(Algebra.row(values))));
            algebra.release(image);
            return new Ritz(values, Math.max(-all[0], values[0]), vectors, vectors, residuals);
        });
        double[] values = outcome.ritz().values();
        int[] ascending =
                IntStream.range(0, top.count()).map(i -> top.count() - 1 - i).toArray();
        Node vectors = algebra.columns(outcome.ritz().vectors(), ascending);
        return new DistributedEigen(
                IntStream.of(ascending).mapToDouble(i -> values[i]).toArray(),
                vectors.times(Algebra.row(algebra.signs(vectors))),
                outcome.shortfall());
    }

    private static long blockWidth(Truncation top) {
        return (long) top.count() + Math.max(LEAST_SPARE, top.count() / 2);
    }

    private static Outcome iterate(Algebra algebra, long order, Truncation top, Function<Node, Ritz> project) {
        algebra.chose("block iteration");
        Node directions = RandomNodes.normal(DType.FLOAT64, Shape.of(order, 3 * blockWidth(top)), top.seed());
        List<Ritz> recent = new ArrayList<>();
        double least = Double.POSITIVE_INFINITY;
        int gained = 0;
        for (int iteration = 1; ; iteration++) {
            Node basis = algebra.keep(DistributedQr.of(algebra, directions).q());
            Ritz ritz = project.apply(basis);
            double[] residuals = algebra.columnNorms(ritz.residuals());
            int[] open = IntStream.range(0, top.count())
                    .filter(i -> !(residuals[i] <= top.tolerance() * Math.abs(ritz.values()[i])))
                    .toArray();
            double worst =
                    IntStream.of(open).mapToDouble(i -> residuals[i]).max().orElse(0);
            if (worst < least * 0.9) {
                least = worst;
                gained = iteration;
            }
            algebra.release(basis);
            recent.forEach(old ->
                    algebra.release(old.partner() == old.vectors() ? old.residuals() : old.partner(), old.residuals()));
            double floor = ROUNDINGS * Math.ulp(1.0) * ritz.norm();
            boolean converged =
                    worst <= floor || (worst <= floor * Math.sqrt((double) order) && iteration - gained >= PATIENCE);
            if (converged || iteration >= top.iterations()) {
                recent.forEach(old -> algebra.release(old.vectors()));
                algebra.release(ritz.residuals());
                return new Outcome(
                        ritz,
                        converged
                                ? 0
                                : IntStream.of(open)
                                        .mapToDouble(i -> residuals[i] / Math.abs(ritz.values()[i]))
                                        .max()
                                        .orElseThrow());
            }
            if (recent.size() == 2) {
                algebra.release(recent.remove(0).vectors());
            }
            directions = recent.isEmpty()
                    ? algebra.beside(ritz.vectors(), ritz.residuals())
                    : algebra.beside(
                            ritz.vectors(), ritz.residuals(), recent.get(0).vectors());
            recent.add(ritz);
        }
    }

    /** The projected problem is solved where R factors of its size are: on the driver. */
    private static DistributedEigen smallEigen(Algebra algebra, Node projected) {
        if (Algebra.width(projected) > TallFactors.WIDEST) {
            return DistributedEigen.of(algebra, projected, true, null);
        }
        LocalEigen eigen = LocalEigen.symmetric(algebra.fetch(projected), true, true);
        return new DistributedEigen(eigen.values().toDoubleArray(), Node.of(eigen.vectors()), 0);
    }
}
