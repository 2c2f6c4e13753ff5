package io.sparktensor.core;

import io.sparktensor.core.TensorException.Kind;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sizes of a tensor's dimensions. Immutable. */
public final class Shape implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_RANK = 64;

    private final long[] sizes;
    private final long count;

    private Shape(long[] sizes) {
        if (sizes.length > MAX_RANK) {
            throw Kind.LIMIT.error("a tensor has at most %d dimensions, not %d", MAX_RANK, sizes.length);
        }
        this.sizes = sizes;
        long product = 1;
        boolean empty = false;
        for (long size : sizes) {
            if (size < 0) {
                throw Kind.SHAPE.error("shape %s has a negative size", Arrays.toString(sizes));
            }
            if (size > 1 && product > Long.MAX_VALUE / Long.BYTES / size) {
                throw Kind.LIMIT.error("shape %s has more than 2^60 elements", Arrays.toString(sizes));
            }
            empty |= size == 0;
            product *= Math.max(size, 1);
        }
        this.count = empty ? 0 : product;
    }

    public static Shape of(long... sizes) {
        return new Shape(sizes.clone());
    }

    public int rank() {
        return sizes.length;
    }

    /** Returns the size of a dimension; a negative {@code dim} counts from the end. */
    public long size(int dim) {
        if (dim < -sizes.length || dim >= sizes.length) {
            throw Kind.DIM.error("dim %d is out of range for shape %s", dim, this);
        }
        return sizes[dim < 0 ? dim + sizes.length : dim];
    }

    /** Returns the number of elements. */
    public long count() {
        return count;
    }

    public long[] toArray() {
        return sizes.clone();
    }

    /** Returns a size that is known to fit an int, as every size of a local tensor does. */
    public int intSize(int dim) {
        return Math.toIntExact(size(dim));
    }

    /** Returns this shape with another size along one axis. */
    public Shape with(int axis, long size) {
        long[] changed = sizes.clone();
        changed[axis] = size;
        return new Shape(changed);
    }

    /** Returns the axes from {@code from} up to, but without, {@code to}. */
    public Shape range(int from, int to) {
        return new Shape(Arrays.copyOfRange(sizes, from, to));
    }

    /** Returns this shape followed by further axes. */
    public Shape append(long... more) {
        long[] joined = Arrays.copyOf(sizes, sizes.length + more.length);
        System.arraycopy(more, 0, joined, sizes.length, more.length);
        return new Shape(joined);
    }

    /** Returns the shape whose axis {@code i} is this shape's axis {@code axes[i]}. */
    public Shape select(int... axes) {
        return new Shape(Arrays.stream(axes).mapToLong(axis -> sizes[axis]).toArray());
    }

    /** Returns this shape with leading sizes of 1, up to a rank. */
    public Shape padded(int rank) {
        long[] ones = new long[rank - sizes.length];
        Arrays.fill(ones, 1);
        return new Shape(ones).append(sizes);
    }

    /** Returns the shape to which both broadcast. */
    public Shape broadcast(Shape other) {
        if (other.rank() == 0 || equals(other)) {
            return this;
        }
        long[] result = padded(Math.max(rank(), other.rank())).toArray();
        for (int back = 1; back <= other.rank(); back++) {
            int axis = result.length - back;
            long size = other.size(-back);
            if (result[axis] == 1) {
                result[axis] = size;
            } else if (size != 1 && size != result[axis]) {
                throw Kind.SHAPE.error("shapes %s and %s do not broadcast", this, other);
            }
        }
        return new Shape(result);
    }

    /** Returns the coordinates of the element at a row-major position. */
    public long[] coordinates(long position) {
        long[] coordinates = new long[sizes.length];
        long rest = position;
        for (int axis = sizes.length - 1; axis >= 0; axis--) {
            coordinates[axis] = rest % sizes[axis];
            rest /= sizes[axis];
        }
        return coordinates;
    }

    /** Returns the row-major position of the element at some coordinates. */
    public long position(long... coordinates) {
        long position = 0;
        for (int axis = 0; axis < sizes.length; axis++) {
            position = position * sizes[axis] + coordinates[axis];
        }
        return position;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && Arrays.equals(sizes, shape.sizes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(sizes);
    }

    @Override
    public String toString() {
        return Arrays.toString(sizes);
    }
}
