package io.sparktensor.blas;

/** The part of a square matrix that a triangular routine reads. A unit triangle has ones for its diagonal. */
public enum Triangle {
    LOWER,
    UPPER,
    UNIT_LOWER,
    UNIT_UPPER;

    public static Triangle of(boolean upper, boolean unit) {
        if (unit) {
            return upper ? UNIT_UPPER : UNIT_LOWER;
        }
        return upper ? UPPER : LOWER;
    }

    public boolean isUpper() {
        return this == UPPER || this == UNIT_UPPER;
    }

    public boolean isUnit() {
        return this == UNIT_LOWER || this == UNIT_UPPER;
    }

    /** Returns where the same elements lie in the transpose. */
    public Triangle transposed() {
        return of(!isUpper(), isUnit());
    }
}
