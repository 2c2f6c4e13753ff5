package io.sparktensor.program;

import io.sparktensor.core.Shape;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** A reduction of a value along ascending axes, which stay with size 1. */
public record Reducing(Reduction reduction, List<Integer> axes) implements Serializable {
    public static Reducing of(Reduction reduction, int... axes) {
        return new Reducing(reduction, Arrays.stream(axes).boxed().toList());
    }

    public int[] axisArray() {
        return axes.stream().mapToInt(Integer::intValue).toArray();
    }

    /** Returns the shape of the result for a value of some shape. */
    public Shape result(Shape shape) {
        long[] sizes = shape.toArray();
        axes.forEach(axis -> sizes[axis] = 1);
        return Shape.of(sizes);
    }
}
