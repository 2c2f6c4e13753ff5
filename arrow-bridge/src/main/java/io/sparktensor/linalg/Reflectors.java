package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Lapack;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;

/**
 * The Householder reflectors of a column-major matrix, stored as LAPACK's {@code geqrf} does: vectors below the
 * diagonal, R on and above it. {@code Q = H1 H2 ...}, with {@code H = I - tau v v'}.
 */
record Reflectors(Matrix packed, Matrix tau) {
    /** Factors a matrix in place. */
    static Reflectors factor(Matrix a) {
        int count = Math.min(a.rows(), a.columns());
        return factor(a, a.workspace().matrix(count, 1));
    }

    /** Factors a matrix in place, with room for {@code tau} given. */
    static Reflectors factor(Matrix a, Matrix tau) {
        if (!tau.isEmpty()) {
            Lapack.geqrf(a, tau);
        }
        return new Reflectors(a, tau);
    }

    int count() {
        return tau.rows();
    }

    /** Copies R, with {@link #count} rows and LAPACK's signs. */
    Matrix copyR(Matrix target) {
        return target.load(packed.rows(0, count())).keepUpper();
    }

    /** Overwrites R with the ones and zeros that complete the vectors, and returns those as the columns of V. */
    static Matrix unpackVectors(Matrix packed, int count) {
        Matrix vectors = packed.columns(0, count);
        vectors.rows(0, count).keepLower();
        for (int i = 0; i < count; i++) {
            vectors.set(i, i, 1);
        }
        return vectors;
    }

    /**
     * Turns the upper triangle of {@code V'V} into the T of {@code Q = I - V T V'}, in place: its inverse has the same
     * values above the diagonal, and {@code 1 / tau} on it.
     */
    static Matrix toCompactFactor(Matrix gram, Matrix tau) {
        int count = tau.rows();
        for (int i = 0; i < count; i++) {
            boolean isIdentity = tau.get(i, 0) == 0;
            if (isIdentity) {
                gram.rows(i, 1).fill(0);
                gram.columns(i, 1).fill(0);
            }
            gram.set(i, i, isIdentity ? 1 : 1 / tau.get(i, 0));
        }
        Lapack.trtri(Triangle.UPPER, gram);
        for (int i = 0; i < count; i++) {
            gram.set(i, i, tau.get(i, 0));
        }
        return gram.keepUpper();
    }

    /** Sets {@code target = Q [top; 0]} with one large product, and gives up R. */
    void expand(Matrix top, Matrix target) {
        try (Workspace workspace = packed.workspace().nested()) {
            Matrix vectors = unpackVectors(packed, count());
            Matrix gram = workspace.matrix(count(), count());
            Blas.syrk(1, vectors.transposed(), 0, gram.transposed());
            Matrix coefficients = workspace.matrix(count(), top.columns()).load(top);
            Blas.trmm(Triangle.UPPER, vectors.rows(0, count()).transposed(), coefficients);
            Blas.trmm(Triangle.UPPER, toCompactFactor(gram, tau), coefficients);
            int below = target.rows() - count();
            Blas.gemm(
                    -1,
                    vectors.rows(0, count()),
                    coefficients,
                    1,
                    target.rows(0, count()).load(top));
            Blas.gemm(-1, vectors.rows(count(), below), coefficients, 0, target.rows(count(), below));
        }
    }

    /** Overwrites a matrix of either layout with {@code Q C} or {@code Q' C}. */
    void apply(boolean transpose, Matrix c) {
        if (count() > 0 && !c.isEmpty()) {
            Lapack.ormqr(packed, tau, transpose, c);
        }
    }

    /** Returns the first columns of Q, at least {@link #count} of them. */
    Matrix formQ(int columns) {
        Matrix q = packed.workspace().matrix(packed.rows(), columns);
        q.columns(0, count()).load(packed.columns(0, count()));
        if (!q.isEmpty()) {
            Lapack.orgqr(q, tau);
        }
        return q;
    }
}
