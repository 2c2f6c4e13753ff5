package io.sparktensor.core;

import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A box inside a tensor: the coordinates of its first element, and its shape. */
public final class Window implements Serializable {
    private static final long serialVersionUID = 1;

    private final long[] origin;
    private final Shape shape;

    public Window(long[] origin, Shape shape) {
        this.origin = origin.clone();
        this.shape = shape;
    }

    public static Window whole(Shape shape) {
        return new Window(new long[shape.rank()], shape);
    }

    public long[] origin() {
        return origin.clone();
    }

    public Shape shape() {
        return shape;
    }

    public long start(int axis) {
        return origin[axis];
    }

    public long end(int axis) {
        return origin[axis] + shape.size(axis);
    }

    /** Returns this window with another extent along one axis. */
    public Window with(int axis, long start, long size) {
        long[] moved = origin.clone();
        moved[axis] = start;
        return new Window(moved, shape.with(axis, size));
    }

    /** Returns the part that both windows cover, which may be empty. */
    public Window intersect(Window other) {
        long[] starts = new long[origin.length];
        long[] sizes = new long[origin.length];
        for (int axis = 0; axis < origin.length; axis++) {
            starts[axis] = Math.max(start(axis), other.start(axis));
            sizes[axis] = Math.max(0, Math.min(end(axis), other.end(axis)) - starts[axis]);
        }
        return new Window(starts, Shape.of(sizes));
    }

    /** Returns the part of a broadcast operand that this window of the result reads. */
    public Window onOperand(Shape operand) {
        int added = origin.length - operand.rank();
        long[] starts = Arrays.copyOfRange(origin, added, origin.length);
        long[] sizes = shape.range(added, origin.length).toArray();
        for (int axis = 0; axis < starts.length; axis++) {
            if (operand.size(axis) == 1) {
                starts[axis] = 0;
                sizes[axis] = 1;
            }
        }
        return new Window(starts, Shape.of(sizes));
    }

    /** Returns this window of a whole tensor, as a view. */
    public Tensor of(Tensor whole) {
        return Views.window(whole, origin, shape);
    }

    /** Returns this window of a tensor that holds a larger window, as a view. */
    public Tensor of(Tensor part, Window held) {
        long[] relative = new long[origin.length];
        Arrays.setAll(relative, axis -> origin[axis] - held.origin[axis]);
        return Views.window(part, relative, shape);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Window window && Arrays.equals(origin, window.origin) && shape.equals(window.shape);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(origin) + shape.hashCode();
    }

    @Override
    public String toString() {
        return shape + " at " + Arrays.toString(origin);
    }
}
