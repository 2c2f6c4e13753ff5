package io.sparktensor.spark.catalyst.encoding;

import io.sparktensor.core.Shape;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;

/** Nested arrays without elements, which tell the next call the sizes after a 0. Spark drops those when it stores one. */
final class EmptyArray extends GenericArrayData {
    private static final long serialVersionUID = 1;

    private final Shape shape;

    EmptyArray(Object[] parts, Shape shape) {
        super(parts);
        this.shape = shape;
    }

    Shape shape() {
        return shape;
    }

    @Override
    public ArrayData copy() {
        return this;
    }
}
