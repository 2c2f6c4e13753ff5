package io.sparktensor.cpu;

import io.sparktensor.core.Shape;

/** A row-major shape seen as [outer, length, inner] around one axis. */
public record AxisSplit(int outer, int length, int inner) {
    public static AxisSplit of(Shape shape, int axis) {
        return new AxisSplit((int) shape.range(0, axis).count(), shape.intSize(axis), (int)
                shape.range(axis + 1, shape.rank()).count());
    }
}
