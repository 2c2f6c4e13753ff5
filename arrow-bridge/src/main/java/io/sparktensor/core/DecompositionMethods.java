package io.sparktensor.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * QR, least squares, singular values and eigenvalues, for a matrix or a batch of matrices. All take float32 or float64,
 * and a factorization refuses NaN and infinities with their place.
 *
 * <p>The largest component of each eigenvector is positive, and so is that of each column of V, or of U if the matrix
 * is wide.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface DecompositionMethods<T> extends TensorValue<T> {
    /** {@code A = Q R}. */
    record QrFactors<T>(T q, T r) {}

    /** R on and above the diagonal and the Householder vectors below it, and the factor of each vector. */
    record Householder<T>(T reflectors, T tau) {}

    /** {@code A = U diag(S) V'}. */
    record SvdFactors<T>(T u, T s, T v) {}

    /** Eigenvalues, and eigenvectors as columns; those are an empty vector unless they were asked for. */
    record Eigenpairs<T>(T eigenvalues, T eigenvectors) {}

    /** The solution above the rotated residual, and the packed QR factors. */
    record PackedSolution<T>(T solution, T qr) {}

    /** A solution, its squared residual norms, the int64 rank and the singular values; some may be empty vectors. */
    record Fit<T>(T solution, T residuals, T rank, T singularValues) {}

    /** The rows' coordinates along the components, the components as columns, the mean, and the variance along each. */
    record Components<T>(T scores, T components, T mean, T explainedVariance) {}

    /** A solution, the norm of each column's residual, and the int64 rank. */
    record RidgeFit<T>(T solution, T residualNorms, T rank) {}

    /** For each query, nearest first, the distances of some points and their int64 positions. */
    record Nearest<T>(T distances, T indices) {}

    /** With this as A, returns the X of least norm that minimizes {@code |A X - B|}, and the rank. */
    default Fit<T> linalgLstsq(Operand b) {
        return linalgLstsq(b, null, null);
    }

    /**
     * As {@link #linalgLstsq(Operand)}, with options.
     *
     * @param rcond singular values up to this fraction of the largest count as zero; if null, the rank is judged at the
     *     level of rounding after scaling the columns to one norm
     * @param driver {@code "gelsd"} also fills the singular values and, for a tall A of full rank, the residuals
     */
    default Fit<T> linalgLstsq(Operand b, @Nullable Double rcond, @Nullable String driver) {
        List<Object> outputs = Calls.all(this, "linalg_lstsq", b, rcond, driver);
        return new Fit<>(
                Calls.tensor(this, outputs, 0),
                Calls.tensor(this, outputs, 1),
                Calls.tensor(this, outputs, 2),
                Calls.tensor(this, outputs, 3));
    }

    /** Returns the k nearest rows of the points for each row of this matrix. */
    default Nearest<T> knn(Operand points, int k, Metric metric) {
        List<Object> outputs = Calls.all(this, "knn", points, k, metric.name());
        return new Nearest<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }
}
