package io.sparktensor.spark.distributed;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Fusion;
import io.sparktensor.program.Node;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.RowKeys;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** How row keys follow their axis. Axes whose keys differ never meet: the call is refused. */
public final class Keys {
    private Keys() {}

    /** Returns the keys of a value's axes, or refuses a value that pairs the rows of different keys. */
    public static Map<Integer, RowKeys> of(Node value) {
        Map<Integer, RowKeys> keys = Map.of();
        for (Source source : Fusion.of(value).sources()) {
            if (source instanceof Blocks blocks) {
                keys = merged(keys, broadcast(blocks.keys(), blocks.shape(), value.shape()));
            }
        }
        return keys;
    }

    public static Map<Integer, RowKeys> merged(Map<Integer, RowKeys> first, Map<Integer, RowKeys> second) {
        Map<Integer, RowKeys> all = new HashMap<>(first);
        second.forEach((axis, keys) -> {
            if (!all.computeIfAbsent(axis, free -> keys).fingerprint().equals(keys.fingerprint())) {
                throw Kind.ARGUMENT.error(
                        "the operands have different row keys along dim %d, or the same in another order; join their tables on the key first, or"
                                + " pair the rows by position by leaving the keys out",
                        axis);
            }
        });
        return all;
    }

    /** Returns the keys under axis {@code i} that were under {@code axes[i]}; a negative axis has none. */
    public static Map<Integer, RowKeys> selected(Map<Integer, RowKeys> keys, int... axes) {
        Map<Integer, RowKeys> selected = new HashMap<>();
        for (int axis = 0; axis < axes.length; axis++) {
            RowKeys found = keys.get(axes[axis]);
            if (found != null) {
                selected.put(axis, found);
            }
        }
        return selected;
    }

    static Map<Integer, RowKeys> without(Map<Integer, RowKeys> keys, int... axes) {
        Map<Integer, RowKeys> rest = new HashMap<>(keys);
        Arrays.stream(axes).forEach(rest::remove);
        return rest;
    }

    static Map<Integer, RowKeys> shifted(Map<Integer, RowKeys> keys, int distance) {
        Map<Integer, RowKeys> shifted = new HashMap<>();
        keys.forEach((axis, own) -> shifted.put(axis + distance, own));
        return shifted;
    }

    /** An axis outlives a reshape if it keeps its size and the number of elements before it. */
    static Map<Integer, RowKeys> reshaped(Map<Integer, RowKeys> keys, Shape from, Shape to) {
        Map<Integer, RowKeys> kept = new HashMap<>();
        keys.forEach((axis, own) -> IntStream.range(0, to.rank())
                .filter(other -> to.size(other) == from.size(axis)
                        && to.range(0, other).count() == from.range(0, axis).count())
                .findFirst()
                .ifPresent(other -> kept.put(other, own)));
        return kept;
    }

    static Map<Integer, RowKeys> ofProduct(Node left, Node right, Shape product) {
        int rows = product.rank() - 2;
        int columns = rows + 1;
        Map<Integer, RowKeys> leftKeys = of(left);
        Map<Integer, RowKeys> rightKeys = of(right);
        merged(selected(leftKeys, columns), selected(rightKeys, rows));
        return merged(
                broadcast(without(leftKeys, columns), left.shape(), product),
                broadcast(without(rightKeys, rows), right.shape(), product));
    }

    /** An axis of one row that is repeated loses its key. */
    private static Map<Integer, RowKeys> broadcast(Map<Integer, RowKeys> keys, Shape from, Shape to) {
        int added = to.rank() - from.rank();
        Map<Integer, RowKeys> kept = shifted(keys, added);
        kept.keySet().removeIf(axis -> from.size(axis - added) != to.size(axis));
        return kept;
    }
}
