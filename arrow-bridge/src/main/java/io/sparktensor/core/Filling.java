package io.sparktensor.core;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Fills tensors from a function of the coordinates. */
public final class Filling {
    private static final int PIECE = 1 << 14;

    private Filling() {}

    /** Returns one window of the tensor that a function describes. */
    public static Tensor of(DType dtype, Window window, CoordinateFunction function, boolean parallel) {
        Tensor filled = Storage.allocate(dtype, window.shape());
        long count = window.shape().count();
        IntStream pieces = IntStream.range(0, (int) ((count + PIECE - 1) / PIECE));
        (parallel ? pieces.parallel() : pieces).forEach(piece -> {
            int first = piece * PIECE;
            fill(filled, window, function, first, (int) Math.min(count, (long) first + PIECE));
        });
        return filled;
    }

    private static void fill(Tensor filled, Window window, CoordinateFunction function, int first, int end) {
        long[] coordinates = window.shape().coordinates(first);
        Arrays.setAll(coordinates, axis -> coordinates[axis] + window.start(axis));
        for (int position = first; position < end; position++) {
            Storage.set(filled, position, Scalar.of(function.at(coordinates)));
            for (int axis = coordinates.length - 1; axis >= 0 && ++coordinates[axis] == window.end(axis); axis--) {
                coordinates[axis] = window.start(axis);
            }
        }
    }
}
