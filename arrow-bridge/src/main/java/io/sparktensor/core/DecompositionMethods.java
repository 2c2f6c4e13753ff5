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

    /** Returns the reduced QR factors, with no negative value on R's diagonal. */
    default QrFactors<T> qr() {
        return qr(true);
    }

    /** Returns the QR factors, with a square Q unless {@code some}. */
    default QrFactors<T> qr(boolean some) {
        List<Object> outputs = Calls.all(this, "qr", some);
        return new QrFactors<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Returns the QR factors as LAPACK packs them, and with its signs. */
    default Householder<T> geqrf() {
        List<Object> outputs = Calls.all(this, "geqrf");
        return new Householder<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** With these reflectors from {@link #geqrf}, returns as many columns of Q as they have. */
    default T orgqr(Operand tau) {
        return Calls.on(this, "orgqr", tau);
    }

    /** With these reflectors from {@link #geqrf}, multiplies by Q or its transpose, on the left or right of another. */
    default T ormqr(Operand tau, Operand other, boolean left, boolean transpose) {
        return Calls.on(this, "ormqr", tau, other, left, transpose);
    }

    /** Returns the thin singular value decomposition, with S descending. */
    default SvdFactors<T> svd() {
        return svd(true, true);
    }

    /** Returns the decomposition with square U and V unless {@code some}; without {@code computeUv} they are zeros. */
    default SvdFactors<T> svd(boolean some, boolean computeUv) {
        List<Object> outputs = Calls.all(this, "svd", some, computeUv);
        return new SvdFactors<>(
                Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1), Calls.tensor(this, outputs, 2));
    }

    /** Returns the singular values in descending order. */
    default T svdvals() {
        return Calls.on(this, "svdvals");
    }

    /** Returns the pseudo-inverse, in which singular values at the level of rounding count as zero. */
    default T pinv() {
        return Calls.on(this, "pinv");
    }

    /** Returns the pseudo-inverse, in which singular values up to {@code rcond} times the largest count as zero. */
    default T pinv(double rcond) {
        return Calls.on(this, "pinv", rcond);
    }

    /** Returns the ascending eigenvalues of the symmetric matrix that the upper or lower triangle gives. */
    default Eigenpairs<T> symeig(boolean eigenvectors, boolean upper) {
        List<Object> outputs = Calls.all(this, "symeig", eigenvectors, upper);
        return new Eigenpairs<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /**
     * Returns the eigenvalues of one general matrix, of order up to 8192, as rows of (real, imaginary). For a conjugate
     * pair at j and j + 1, the vectors are column j plus or minus i times column j + 1.
     */
    default Eigenpairs<T> eig(boolean eigenvectors) {
        List<Object> outputs = Calls.all(this, "eig", eigenvectors);
        return new Eigenpairs<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** Returns {@link #eig} of each matrix of a batch. */
    default Eigenpairs<T> batchedEig(boolean eigenvectors) {
        List<Object> outputs = Calls.all(this, "batched_eig", eigenvectors);
        return new Eigenpairs<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** With this as B, minimizes {@code |A X - B|} for an A of full rank; X is the first rows of the solution. */
    default PackedSolution<T> lstsq(Operand a) {
        return lstsq(a, true);
    }

    /** As {@link #lstsq(Operand)}. Without {@code checkCondition}, only an exact zero on R's diagonal is refused. */
    default PackedSolution<T> lstsq(Operand a, boolean checkCondition) {
        List<Object> outputs = Calls.all(this, "lstsq", a, checkCondition);
        return new PackedSolution<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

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

    /** Returns the first k principal components of the rows. Integers become float64, here and in the methods below. */
    default Components<T> pca(int k) {
        List<Object> outputs = Calls.all(this, "pca", k);
        return new Components<>(
                Calls.tensor(this, outputs, 0),
                Calls.tensor(this, outputs, 1),
                Calls.tensor(this, outputs, 2),
                Calls.tensor(this, outputs, 3));
    }

    /** Returns the k largest singular values, descending, and their vectors. */
    default SvdFactors<T> svdTopk(int k) {
        List<Object> outputs = Calls.all(this, "svd_topk", k);
        return new SvdFactors<>(
                Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1), Calls.tensor(this, outputs, 2));
    }

    /** Returns the k largest eigenvalues, ascending, and their vectors, from the upper or lower triangle. */
    default Eigenpairs<T> symeigTopk(int k, boolean upper) {
        List<Object> outputs = Calls.all(this, "symeig_topk", k, upper);
        return new Eigenpairs<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }

    /** With this as A, minimizes {@code |A X - B|^2 + penalty |X|^2}. An intercept comes first, and is not penalised. */
    default RidgeFit<T> ridge(Operand b, double penalty, boolean intercept) {
        List<Object> outputs = Calls.all(this, "ridge", b, penalty, intercept);
        return new RidgeFit<>(
                Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1), Calls.tensor(this, outputs, 2));
    }

    /** Returns the k nearest rows of the points for each row of this matrix. */
    default Nearest<T> knn(Operand points, int k, Metric metric) {
        List<Object> outputs = Calls.all(this, "knn", points, k, metric.name());
        return new Nearest<>(Calls.tensor(this, outputs, 0), Calls.tensor(this, outputs, 1));
    }
}
