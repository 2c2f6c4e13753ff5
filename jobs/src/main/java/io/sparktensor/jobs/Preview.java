package io.sparktensor.jobs;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorOperators;
import io.sparktensor.core.TensorPrinter;
import io.sparktensor.spark.DistributedTensor;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.text.WordUtils;

/** The short text of a tensor of any size: all of a small one, and the corners of another. */
final class Preview {
    private static final int WHOLE_ELEMENTS = 200;
    private static final int WHOLE_MATRIX_WIDTH = 12;
    private static final int MATRIX_DIGITS = 8;
    /** The printer shows 3 at each end of a longer axis; one more element stands for those in between. */
    private static final int CORNER = 3;

    private static final int LINE_WIDTH = 120;
    private static final Pattern ELEMENT = Pattern.compile("[^\\[\\],\\s]+");

    /** Gives the part of a tensor that starts at some coordinates and has some sizes. */
    interface Boxes<T> {
        T box(long[] origin, long[] sizes);
    }

    private Preview() {}

    /** Returns a line with a tensor's name, dtype and shape, and then its values. */
    static String titled(String name, DistributedTensor tensor) {
        Boxes<DistributedTensor> boxes = (origin, sizes) -> box(tensor, origin, sizes);
        return "%s: %s%n%s"
                .formatted(
                        name,
                        Summary.type(tensor),
                        print(tensor.shape(), shown(tensor.shape(), boxes).collect()));
    }

    /** Returns a few numbers on one line, and a single one without brackets. */
    static String numbers(Tensor values) {
        return TensorPrinter.standard().print(values.shape().count() == 1 ? values.reshape() : values);
    }

    static String of(Shape shape, Boxes<Tensor> boxes) {
        return print(shape, shown(shape, boxes));
    }

    private static DistributedTensor box(DistributedTensor tensor, long[] origin, long[] sizes) {
        DistributedTensor box = tensor.withoutKeys();
        for (int axis = 0; axis < origin.length; axis++) {
            box = box.narrow(axis, origin[axis], sizes[axis]);
        }
        return box;
    }

    static boolean isWhole(Shape shape) {
        return shape.count() <= WHOLE_ELEMENTS && (shape.rank() < 2 || shape.size(-1) <= WHOLE_MATRIX_WIDTH);
    }

    private static <T extends TensorOperators<T>> T shown(Shape shape, Boxes<T> boxes) {
        return corners(
                boxes,
                new long[shape.rank()],
                shape.toArray(),
                isWhole(shape) || shape.count() == 0 ? shape.rank() : 0);
    }

    private static <T extends TensorOperators<T>> T corners(Boxes<T> boxes, long[] origin, long[] sizes, int axis) {
        if (axis == sizes.length) {
            return boxes.box(origin, sizes);
        }
        if (sizes[axis] <= 2 * CORNER + 1) {
            return corners(boxes, origin, sizes, axis + 1);
        }
        T first = corners(boxes, origin, with(sizes, axis, CORNER + 1), axis + 1);
        T last = corners(boxes, with(origin, axis, sizes[axis] - CORNER), with(sizes, axis, CORNER), axis + 1);
        return first.cat(axis, last);
    }

    private static long[] with(long[] values, int axis, long value) {
        long[] changed = values.clone();
        changed[axis] = value;
        return changed;
    }

    private static String print(Shape shape, Tensor shown) {
        TensorPrinter printer = isWhole(shape)
                ? TensorPrinter.standard()
                : TensorPrinter.standard().corners();
        if (shape.rank() < 2) {
            return WordUtils.wrap(printer.print(shown), LINE_WIDTH, "\n ", false);
        }
        printer = printer.precision(MATRIX_DIGITS);
        int width = ELEMENT.matcher(printer.print(shown))
                .results()
                .map(MatchResult::group)
                .mapToInt(String::length)
                .max()
                .orElse(0);
        return printer.width(width).print(shown);
    }
}
