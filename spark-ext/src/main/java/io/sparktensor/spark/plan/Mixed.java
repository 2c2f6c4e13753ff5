package io.sparktensor.spark.plan;

import io.sparktensor.core.Shape;
import io.sparktensor.spark.plan.Axis.Unkeyed;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An axis whose positions are in the order of keyed rows, but not one for each: a reshape has merged or split the rows,
 * or a mask has picked elements of them. It meets only axes that came from rows in the same order.
 *
 * @param origins the axes that it holds parts of
 * @param prefix the sizes up to and with this axis, as long as a reshape can bring the origins back; else null
 */
record Mixed(List<Origin> origins, @Nullable Shape prefix, String cause) implements Axis {
    /** An axis before a reshape, with the number of elements of the axes before it. */
    record Origin(Axis axis, long before, long size) {
        boolean overlaps(long otherBefore, long otherSize) {
            return size > 1 && otherSize > 1 && before < otherBefore * otherSize && otherBefore < before * size;
        }
    }

    /** Returns an axis that is in the order of some others for good. */
    static Axis of(List<Axis> axes, String cause) {
        return of(axes.stream().map(axis -> new Origin(axis, 0, 0)).toList(), null, cause);
    }

    /** Returns the axes of a value under another shape. */
    static List<Axis> reshaped(List<Axis> axes, Shape from, Shape to) {
        if (from.count() == 0) {
            return IntStream.range(0, to.rank())
                    .mapToObj(axis -> survivor(axes, from, to, axis))
                    .toList();
        }
        Set<Origin> origins = new LinkedHashSet<>();
        for (int axis = 0; axis < from.rank(); axis++) {
            if (axes.get(axis) instanceof Mixed mixed && from.range(0, axis + 1).equals(mixed.prefix)) {
                origins.addAll(mixed.origins);
            } else {
                origins.add(new Origin(axes.get(axis), before(from, axis), from.size(axis)));
            }
        }
        return IntStream.range(0, to.rank())
                .mapToObj(axis -> to.size(axis) == 1 ? survivor(axes, from, to, axis) : within(origins, to, axis))
                .toList();
    }

    /** Returns the keyed axes that decide the order of this one. */
    List<Keyed> rows() {
        return origins.stream()
                .flatMap(origin -> origin.axis instanceof Mixed mixed
                        ? mixed.rows().stream()
                        : origin.axis instanceof Keyed keyed ? Stream.of(keyed) : Stream.<Keyed>empty())
                .distinct()
                .toList();
    }

    /** Returns this axis after some of its positions were taken. */
    Axis inPart() {
        return of(List.<Axis>copyOf(rows()), cause);
    }

    private static Axis of(List<Origin> origins, @Nullable Shape prefix, String cause) {
        Mixed mixed = new Mixed(origins, prefix, cause);
        if (!mixed.rows().isEmpty()) {
            return mixed;
        }
        return origins.stream().map(Origin::axis).reduce(Unkeyed.FREE, Pairing::stronger);
    }

    private static Axis within(Set<Origin> origins, Shape shape, int axis) {
        long before = before(shape, axis);
        List<Origin> held = origins.stream()
                .filter(origin -> origin.overlaps(before, shape.size(axis)))
                .toList();
        if (held.size() == 1 && held.get(0).before == before && held.get(0).size == shape.size(axis)) {
            return held.get(0).axis instanceof Mixed mixed ? mixed.inPart() : held.get(0).axis;
        }
        return of(held, shape.range(0, axis + 1), "reshaped");
    }

    /** Axes that span no elements go by their size and place; of several alike, the first follows the first. */
    private static Axis survivor(List<Axis> axes, Shape from, Shape to, int axis) {
        int[] old = alike(from, to, axis);
        int turn = Arrays.binarySearch(alike(to, to, axis), axis);
        List<Axis> kept = Arrays.stream(old)
                .mapToObj(axes::get)
                .filter(own -> to.size(axis) != 1 || own instanceof Keyed)
                .toList();
        return turn < kept.size() ? kept.get(turn) : Unkeyed.FREE;
    }

    private static int[] alike(Shape among, Shape shape, int axis) {
        return IntStream.range(0, among.rank())
                .filter(other -> among.size(other) == shape.size(axis) && before(among, other) == before(shape, axis))
                .toArray();
    }

    private static long before(Shape shape, int axis) {
        return shape.range(0, axis).count();
    }
}
