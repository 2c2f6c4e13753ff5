package io.sparktensor.cpu;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A reduction seen as [outer, length, inner], of which the middle is reduced. Reduced axes that are not adjacent are
 * brought together by a permutation, which leaves the result's order as it is.
 */
public final class ReductionLayout {
    private final Shape shape;
    private final Shape result;
    private final int @Nullable [] order;
    private final int outer;
    private final int length;
    private final int inner;

    private ReductionLayout(Shape shape, int[] axes) {
        Storage.requireFits(shape);
        long[] sizes = shape.toArray();
        long reduced = 1;
        for (int axis : axes) {
            reduced *= sizes[axis];
            sizes[axis] = 1;
        }
        int end = axes.length == 0 ? sizes.length : axes[axes.length - 1] + 1;
        long before = 1;
        long after = 1;
        for (int axis = 0; axis < sizes.length; axis++) {
            before *= axis < end ? sizes[axis] : 1;
            after *= axis < end ? 1 : sizes[axis];
        }
        this.shape = shape;
        this.result = Shape.of(sizes);
        this.order = axes.length == 0 || end - axes[0] == axes.length ? null : together(axes, sizes.length);
        this.outer = (int) before;
        this.length = (int) reduced;
        this.inner = (int) after;
    }

    public static ReductionLayout of(Shape shape, int[] axes) {
        return new ReductionLayout(shape, axes);
    }

    private static int[] together(int[] axes, int rank) {
        int end = axes[axes.length - 1] + 1;
        IntStream kept = IntStream.range(0, end).filter(axis -> Arrays.binarySearch(axes, axis) < 0);
        return IntStream.concat(IntStream.concat(kept, Arrays.stream(axes)), IntStream.range(end, rank))
                .toArray();
    }

    /** Returns the shape of the result, with size 1 along the reduced axes. */
    public Shape result() {
        return result;
    }

    /** Returns the shape in whose row-major order the elements are [outer, length, inner]. */
    public Shape arranged() {
        return order == null ? shape : shape.select(order);
    }

    /** Returns views of the inputs that broadcast to the {@linkplain #arranged arranged shape}. */
    public List<Tensor> arrange(List<Tensor> inputs) {
        int[] permutation = order;
        if (permutation == null) {
            return inputs;
        }
        return inputs.stream()
                .map(input -> Views.permute(Views.expand(input, shape), permutation))
                .toList();
    }

    public int outer() {
        return outer;
    }

    public int length() {
        return length;
    }

    public int inner() {
        return inner;
    }
}
