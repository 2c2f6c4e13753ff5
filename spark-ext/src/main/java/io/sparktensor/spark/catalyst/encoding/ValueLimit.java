package io.sparktensor.spark.catalyst.encoding;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;

/** The size of the largest tensor in one row. */
public final class ValueLimit {
    /** 1 GiB of float64 or int64, in which sums and indices are held. A whole row of Spark's ends at 2 GiB. */
    public static final long MAX_ELEMENTS = 1L << 27;

    private ValueLimit() {}

    /** Returns the shape if it fits. A size of 0 counts as 1, because work may grow with the other sizes alone. */
    public static Shape require(Shape shape) {
        long elements = 1;
        for (int axis = 0; axis < shape.rank(); axis++) {
            elements *= Math.max(1, shape.size(axis));
        }
        if (elements > MAX_ELEMENTS) {
            throw exceededBy("shape " + shape);
        }
        return shape;
    }

    /** Returns the error for something too large, such as "shape [2, 3]". */
    public static TensorException exceededBy(String subject) {
        return Kind.LIMIT.error(
                "%s is past the limit of %d elements in one column value; use a DistributedTensor",
                subject, MAX_ELEMENTS);
    }
}
