package io.sparktensor.ops;

import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Dimension numbers and names, and the small rearrangements that lowerings share. */
final class Axes {
    private Axes() {}

    static int resolve(String parameter, Object dim, int rank, List<String> names) {
        if (dim instanceof String name) {
            if (!names.contains(name)) {
                throw Kind.DIM.error("%s '%s' is not among the dimension names %s", parameter, name, names);
            }
            return names.indexOf(name);
        }
        long number = ((Scalar) dim).asLong();
        int count = Math.max(rank, 1);
        if (number < -count || number >= count) {
            throw Kind.DIM.error("%s %d is out of range, which is %d to %d here", parameter, number, -count, count - 1);
        }
        return Math.floorMod(number, count);
    }

    static int[] resolveAll(String parameter, List<?> dims, int rank, List<String> names) {
        int[] axes = dims.stream()
                .mapToInt(dim -> resolve(parameter, dim, rank, names))
                .toArray();
        if (Arrays.stream(axes).distinct().count() < axes.length) {
            throw Kind.DIM.error("%s %s has a dimension twice", parameter, dims);
        }
        return axes;
    }

    static int[] all(int rank) {
        return IntStream.range(0, rank).toArray();
    }

    /** Returns the axes, in ascending order, that are not among the given ones. */
    static int[] except(int rank, int... axes) {
        return IntStream.range(0, rank)
                .filter(axis -> Arrays.stream(axes).noneMatch(given -> given == axis))
                .toArray();
    }

    /** Returns the names of some axes, or none if there are none. */
    static List<String> names(List<String> names, int... axes) {
        return names.isEmpty()
                ? names
                : Arrays.stream(axes).mapToObj(names::get).toList();
    }

    static boolean broadcastable(Shape first, Shape second) {
        return IntStream.rangeClosed(1, Math.min(first.rank(), second.rank()))
                .allMatch(back ->
                        first.size(-back) == second.size(-back) || first.size(-back) == 1 || second.size(-back) == 1);
    }

    static Node reshape(Engine engine, Node value, Shape shape) {
        return value.shape().equals(shape) ? value : engine.reshape(value, shape);
    }

    static Node flatten(Engine engine, Node value) {
        return reshape(engine, value, Shape.of(value.shape().count()));
    }

    /** Turns a value of rank 0 into a vector of one element, as PyTorch does wherever an axis is needed. */
    static Node withAnAxis(Engine engine, Node value) {
        return value.rank() == 0 ? flatten(engine, value) : value;
    }

    static Node unsqueeze(Engine engine, Node value, int axis) {
        Shape shape = value.shape();
        return engine.reshape(
                value,
                shape.range(0, axis)
                        .append(1)
                        .append(shape.range(axis, shape.rank()).toArray()));
    }

    /** Removes axes of size 1. */
    static Node squeeze(Engine engine, Node value, int... axes) {
        return reshape(engine, value, value.shape().select(except(value.rank(), axes)));
    }

    /** Lays a vector along one axis, so that it broadcasts against values of some rank. */
    static Node along(Engine engine, Node vector, int axis, int rank) {
        return reshape(
                engine,
                vector,
                Shape.of().padded(rank).with(axis, vector.shape().count()));
    }

    static Node narrow(Engine engine, Node value, int axis, long start, long length) {
        return length == value.shape().size(axis) ? value : engine.slice(value, axis, start, length, 1);
    }

    /** Returns a value that meets others by position along every axis. */
    static Node byPosition(Engine engine, Node value) {
        Node plain = value;
        for (int axis = 0; axis < value.rank(); axis++) {
            plain = engine.byPosition(plain, axis);
        }
        return plain;
    }

    /** Returns a value whose leading axes stand for what those of a model do. */
    static Node pairedWith(Engine engine, Node value, Node model) {
        Node paired = value;
        for (int axis = 0; axis < model.rank(); axis++) {
            paired = engine.paired(paired, axis, model, axis);
        }
        return paired;
    }

    /** Returns the int64 vector 0, 1, ... */
    static Node counting(long length) {
        return Node.coordinate(Shape.of(length), 0);
    }

    static Node permute(Engine engine, Node value, int... order) {
        return Arrays.equals(order, all(order.length)) ? value : engine.permute(value, order);
    }

    static Node swap(Engine engine, Node value, int first, int second) {
        return first == second ? value : engine.permute(value, swapped(value.rank(), first, second));
    }

    static int[] swapped(int rank, int first, int second) {
        return IntStream.range(0, rank)
                .map(axis -> axis == first ? second : axis == second ? first : axis)
                .toArray();
    }
}
