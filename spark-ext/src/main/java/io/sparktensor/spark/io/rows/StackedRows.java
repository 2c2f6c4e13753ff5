package io.sparktensor.spark.io.rows;

import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.runtime.Actions;
import java.util.List;

/** A table's rows as one tensor: its blocks, which are persisted, and the names of its dimensions. */
public record StackedRows(Blocks blocks, List<String> names) {
    /** Computes blocks while their slabs are still cached, and leaves nothing cached if that fails. */
    static StackedRows computed(SurveyedSlabs slabs, Blocks blocks) {
        blocks.persist();
        try {
            Actions.compute(slabs.step(), blocks.cachedRdds());
        } catch (Exception failure) {
            blocks.unpersist();
            throw failure;
        }
        return new StackedRows(blocks, slabs.empty().names());
    }
}
