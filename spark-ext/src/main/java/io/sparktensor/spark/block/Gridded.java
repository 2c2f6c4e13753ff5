package io.sparktensor.spark.block;

import io.sparktensor.core.Shape;
import java.util.List;

/** A distributed tensor with a grid of its own, which is known before its RDD is made. */
public interface Gridded extends Distributed {
    Grid grid();

    /** Tells whether the blocks come from a place where any task can read any window, be they persisted or not. */
    boolean hasOrigin();

    /** Returns the blocks, which may have to be planned first. */
    Blocks blocks();

    @Override
    default Shape shape() {
        return grid().shape();
    }

    @Override
    default List<Gridded> anchors() {
        return List.of(this);
    }
}
