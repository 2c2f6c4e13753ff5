package io.sparktensor.spark.block;

import io.sparktensor.core.Tensor;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.IntFunction;

/** Hands a task the blocks of a tensor in any order, and keeps each only until its last use. */
public final class BlockReader {
    private final Placement placement;
    private final IntFunction<Iterator<Block>> opener;
    private final Map<Integer, Iterator<Block>> partitions = new HashMap<>();
    private final Map<Integer, Integer> uses = new HashMap<>();
    private final Map<Integer, Tensor> held = new HashMap<>();

    /** Reads through a function that opens a partition. */
    public BlockReader(Placement placement, IntFunction<Iterator<Block>> opener) {
        this.placement = placement;
        this.opener = opener;
    }

    /** Announces one use of a block. All uses are announced before the first. */
    public void expect(int block) {
        uses.merge(block, 1, Integer::sum);
    }

    public Tensor take(int block) {
        Tensor tensor = held.get(block);
        while (tensor == null) {
            Block next = partitions
                    .computeIfAbsent(placement.partitionOf(block), opener::apply)
                    .next();
            if (uses.containsKey(next.index())) {
                held.put(next.index(), next.tensor());
            }
            tensor = held.get(block);
        }
        if (uses.computeIfPresent(block, (same, left) -> left == 1 ? null : left - 1) == null) {
            held.remove(block);
        }
        return tensor;
    }
}
