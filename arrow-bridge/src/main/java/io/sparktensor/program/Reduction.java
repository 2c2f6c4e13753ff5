package io.sparktensor.program;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;

/** The ways to combine many elements into one. Maximum and minimum give NaN if any element is NaN. */
public enum Reduction {
    SUM(Primitive.ADD),
    PRODUCT(Primitive.MULTIPLY),
    MAXIMUM(Primitive.MAXIMUM),
    MINIMUM(Primitive.MINIMUM);

    private final Primitive combiner;

    Reduction(Primitive combiner) {
        this.combiner = combiner;
    }

    /** Returns the dtype of results and partial results: so wide that a count never stalls at 2^24. */
    public static DType accumulator(DType dtype) {
        return dtype.isFloating() ? DType.FLOAT64 : DType.INT64;
    }

    /** Returns the primitive that merges two partial results. */
    public Primitive combiner() {
        return combiner;
    }

    /** Returns the result for no elements of a dtype. */
    public Scalar identity(DType dtype) {
        return switch (this) {
            case SUM -> Scalar.of(0);
            case PRODUCT -> Scalar.of(1);
            case MAXIMUM -> dtype.isFloating() ? Scalar.of(Double.NEGATIVE_INFINITY) : Scalar.of(Long.MIN_VALUE);
            case MINIMUM -> dtype.isFloating() ? Scalar.of(Double.POSITIVE_INFINITY) : Scalar.of(Long.MAX_VALUE);
        };
    }
}
