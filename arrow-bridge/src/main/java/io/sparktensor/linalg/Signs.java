package io.sparktensor.linalg;

import io.sparktensor.blas.Matrix;
import org.jspecify.annotations.Nullable;

/** The rule that fixes the sign of singular vectors and eigenvectors: the largest component is positive. */
public final class Signs {
    /** Components this close to the largest tie with it, and the first wins, so that rounding does not decide. */
    public static final double TIE = 1 - 1e-4;

    private Signs() {}

    /** Applies the rule to each column, and negates the same columns of a partner. */
    public static void normalize(Matrix vectors, @Nullable Matrix partner) {
        for (int column = 0; column < vectors.columns(); column++) {
            if (leader(vectors.columns(column, 1).toTensor().toDoubleArray()) < 0) {
                Matrices.negateRow(vectors.transposed(), column);
                if (partner != null) {
                    Matrices.negateRow(partner.transposed(), column);
                }
            }
        }
    }

    private static double leader(double[] vector) {
        double largest = 0;
        for (double value : vector) {
            largest = Math.max(largest, Math.abs(value));
        }
        for (double value : vector) {
            if (Math.abs(value) >= TIE * largest) {
                return value;
            }
        }
        return 0;
    }
}
