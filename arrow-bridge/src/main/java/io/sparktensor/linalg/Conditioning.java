package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Real;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a square system can be solved. It cannot if its condition number in the 1-norm reaches the reciprocal
 * of the rounding error, even after its rows and columns are equilibrated.
 */
public final class Conditioning {
    /** LU factors that know their matrix's condition number, which is infinite for a zero pivot. */
    public interface Judged {
        double condition();
    }

    /** The factors to solve with: those of A itself, or of A under some scales. */
    public record Chosen<F extends Judged>(
            F factors, @Nullable Equilibration scales) {}

    /** Rounding can leave a singular matrix up to this order just under LAPACK's limit, so its own is half of that. */
    private static final int SMALL = 16;

    private Conditioning() {}

    public static boolean isSingular(DType dtype, int order, double condition) {
        return !(condition < (order > SMALL ? 2 : 1) / Precision.ulp(dtype));
    }

    public static void requireRegular(DType dtype, int order, double condition) {
        if (isSingular(dtype, order, condition)) {
            throw Kind.SINGULAR.error(
                    "the matrix is singular to %s precision (condition %.1e), so a solution would have no correct"
                            + " digit; %slstsq and pinv give the answer of least norm",
                    dtype,
                    condition,
                    Real.of(dtype).pick("convert it to float64 if its values are exact, or else ", ""));
        }
    }

    /** Estimates the condition number of a matrix whose 1-norm is known, from below. */
    public static double estimate(Factored a, double norm) {
        // Half of the norm on each side keeps the solutions in range for a tiny or huge A.
        return bounded(inverseNorm(a, Equilibration.uniform(a.order(), 1 / Math.sqrt(norm))));
    }

    /**
     * Chooses the factors for a solve. Partial pivoting is misled by rows of different units, so where half of the
     * digits are at stake, such a matrix is factored again in its equilibrated form.
     */
    public static <F extends Judged> Chosen<F> choose(
            DType dtype, int order, F plain, Equilibration.Magnitudes matrix, Function<Equilibration, F> factor) {
        Chosen<F> best = new Chosen<>(plain, null);
        for (boolean rowsFirst : List.of(true, false)) {
            double condition = best.factors.condition();
            if (!isSingular(dtype, order, condition * condition)) {
                break;
            }
            Equilibration scales = Equilibration.of(order, matrix, rowsFirst);
            if (!scales.isIdle()) {
                F scaled = factor.apply(scales);
                best = scaled.condition() < condition ? new Chosen<>(scaled, scales) : best;
            }
        }
        return best;
    }

    /** Judges LU factors without their matrix, whose magnitudes then come from products with random columns. */
    public static double ofLu(Factored a) {
        int order = a.order();
        double condition = estimate(a, norm(a, Equilibration.uniform(order, 1)));
        Equilibration.Magnitudes sampled = (ofRows, scales) -> OneNorm.largestInRows(scaled(
                x -> a.times(x, !ofRows),
                a.dtype(),
                scales,
                DoubleStream.generate(new Random(0)::nextGaussian)
                        .limit((long) order * OneNorm.PROBES)
                        .toArray(),
                Equilibration.uniform(order, 1).rows()));
        for (boolean rowsFirst : List.of(true, false)) {
            if (isSingular(a.dtype(), order, condition)) {
                Equilibration scales = Equilibration.of(order, sampled, rowsFirst);
                condition = Math.min(condition, bounded(norm(a, scales) * inverseNorm(a, scales)));
            }
        }
        return condition;
    }

    /**
     * Judges {@code L L'} scaled to a unit diagonal, which is what the accuracy of Cholesky's method depends on. For a
     * matrix that is surely regular, the result may be only an upper bound.
     *
     * @param rowNorms the 2-norms of L's rows
     */
    public static double ofCholesky(Factored a, double[] diagonal, double[] rowNorms) {
        int order = a.order();
        double determinant = 1;
        double[] factors = new double[order];
        for (int i = 0; i < order; i++) {
            factors[i] = 1 / rowNorms[i];
            determinant *= diagonal[i] * factors[i] * diagonal[i] * factors[i];
        }
        // With a unit diagonal the norm is at most the order, and no eigenvalue is under the determinant over e.
        double bound = order * Math.sqrt(order) * Math.E / determinant;
        if (!isSingular(a.dtype(), order, bound)) {
            return bound;
        }
        Equilibration scales = new Equilibration(factors, factors);
        double inverse = inverseNorm(a, scales);
        return bounded(inverse * (isSingular(a.dtype(), order, order * inverse) ? norm(a, scales) : order));
    }

    private static double norm(Factored a, Equilibration scales) {
        return OneNorm.estimate(
                a.order(),
                (columns, transposed) -> scaled(
                        x -> a.times(x, transposed),
                        a.dtype(),
                        transposed ? scales.rows() : scales.columns(),
                        columns,
                        transposed ? scales.columns() : scales.rows()));
    }

    private static double inverseNorm(Factored a, Equilibration scales) {
        double[] rows = Arrays.stream(scales.rows()).map(factor -> 1 / factor).toArray();
        double[] columns =
                Arrays.stream(scales.columns()).map(factor -> 1 / factor).toArray();
        return OneNorm.estimate(
                a.order(),
                (sides, transposed) -> scaled(
                        b -> a.solve(b, transposed),
                        a.dtype(),
                        transposed ? columns : rows,
                        sides,
                        transposed ? rows : columns));
    }

    /** Returns {@code diag(after) M diag(before) X}. */
    private static double[] scaled(UnaryOperator<Tensor> m, DType dtype, double[] before, double[] x, double[] after) {
        if (x.length == 0) {
            return x;
        }
        double[] given = new double[x.length];
        Arrays.setAll(given, i -> x[i] * before[i / OneNorm.PROBES]);
        double[] image = m.apply(Precision.to(dtype, Tensor.of(given, before.length, OneNorm.PROBES)))
                .toDoubleArray();
        Arrays.setAll(image, i -> image[i] * after[i / OneNorm.PROBES]);
        return image;
    }

    private static double bounded(double condition) {
        return Double.isNaN(condition) ? Double.POSITIVE_INFINITY : Math.max(1, condition);
    }
}
