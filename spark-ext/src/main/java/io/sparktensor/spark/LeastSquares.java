package io.sparktensor.spark;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.linalg.AnalysisAlgorithms;
import io.sparktensor.spark.linalg.DistributedLeastSquares;
import io.sparktensor.spark.linalg.LeastSquaresProblem;
import org.jspecify.annotations.Nullable;

/**
 * The X that minimizes {@code |A X - B|}, for an A of any shape and rank: of all such X, the one of least norm,
 * in which an intercept does not count. It is
 * computed at once, for a tall A in a single pass over the data.
 *
 * <pre>{@code
 * LeastSquares fit = Linalg.lstsq(features, price, LeastSquares.Options.defaults().intercept(true).ridge(0.1));
 * Tensor coefficients = fit.solution().collect();   // the intercept comes first
 * }</pre>
 */
public final class LeastSquares implements Result {
    /** How to pose the problem. Immutable. */
    public static final class Options {
        private final boolean intercept;
        private final double ridge;
        private final @Nullable DistributedTensor weights;
        private final @Nullable Double rcond;

        private Options(boolean intercept, double ridge, @Nullable DistributedTensor weights, @Nullable Double rcond) {
            this.intercept = intercept;
            this.ridge = ridge;
            this.weights = weights;
            this.rcond = rcond;
        }

        /** Returns the options of the plain problem. */
        public static Options defaults() {
            return new Options(false, 0, null, null);
        }

        /** Puts a column of ones before A's, so that the first row of X is the intercept. */
        public Options intercept(boolean wanted) {
            return new Options(wanted, ridge, weights, rcond);
        }

        /** Adds {@code penalty |X|^2} to the sum of squares; the intercept is not penalised. */
        public Options ridge(double penalty) {
            return new Options(intercept, notNegative("ridge", penalty), weights, rcond);
        }

        /** Multiplies each row's squared residual by a weight, which must not be negative. */
        public Options weights(DistributedTensor perRow) {
            return new Options(intercept, ridge, perRow, rcond);
        }

        /**
         * Counts singular values up to this fraction of the largest as zero. Without it the rank is judged at the level
         * of rounding, with A's columns scaled to one norm.
         */
        public Options rcond(double fraction) {
            return new Options(intercept, ridge, weights, notNegative("rcond", fraction));
        }

        private static double notNegative(String name, double value) {
            if (!Double.isFinite(value) || value < 0) {
                throw Kind.ARGUMENT.error("lstsq: %s is %s, but must be finite and not negative", name, value);
            }
            return value;
        }
    }

    private final LinalgCall a;
    private final LeastSquaresProblem problem;
    private final DistributedLeastSquares fit;
    private final DistributedTensor solution;

    LeastSquares(DistributedTensor matrix, DistributedTensor b, Options options) {
        this.a = LinalgCall.of(
                "lstsq", "ridge", matrix, b, options.ridge, options.intercept, options.weights, options.rcond);
        AnalysisAlgorithms.Fit details = a.details(AnalysisAlgorithms.Fit.class);
        this.problem = details.problem();
        this.fit = details.solved();
        this.solution = b.shape().rank() == 1 ? a.output(0).squeeze(1) : a.output(0);
    }

    /** Returns X: a vector if B is one, and float32 only if A and B are. */
    public DistributedTensor solution() {
        return solution;
    }

    /** Returns the numerical rank of A with its intercept, weights and ridge term. X is unique if that is its length. */
    public long rank() {
        return fit.rank();
    }

    /** Returns the largest singular value of that matrix over its smallest: exact for a tall or small A, else estimated. */
    public double conditionEstimate() {
        return a.run(fit.condition());
    }

    /** Returns the float64 vector of {@code |A x - b|} for each column of B, with the weights and without the ridge term. */
    public Tensor residualNorms() {
        return Tensor.of(fit.residualNorms().clone());
    }

    /**
     * Reads the data again, and returns how far X is from a minimum: {@code |A'(A X - B)| / (|A| (|A| |X| + |B|))}, with
     * the weights and ridge term. That is a few roundings however poor the fit.
     */
    public double residual() {
        return a.run(() -> problem.gradient(a.algebra(), fit.x().to(problem.dtype())));
    }

    @Override
    public void unpersist() {
        a.release();
    }
}
