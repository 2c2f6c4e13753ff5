package io.sparktensor.core;

import java.util.Arrays;

/** The rule for naming a tensor's dimensions. */
public final class DimensionNames {
    private DimensionNames() {}

    /** Returns a copy of the names, which must be none, or a different one for each dimension. */
    public static String[] checked(Shape shape, String... names) {
        if (names.length != 0 && Arrays.stream(names).distinct().count() != Math.max(names.length, shape.rank())) {
            throw TensorException.Kind.DIM.error(
                    "shape %s needs %d different names, not %s", shape, shape.rank(), Arrays.toString(names));
        }
        if (names.length > shape.rank()) {
            throw TensorException.Kind.DIM.error("%s are too many names for shape %s", Arrays.toString(names), shape);
        }
        return names.clone();
    }
}
