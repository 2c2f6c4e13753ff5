package io.sparktensor.spark.block;

import io.sparktensor.program.Source;
import java.util.List;

/** Elements that lie, or will lie, in blocks on a cluster. */
public interface Distributed extends Source {
    /** Returns what this is read from, block by block: nothing, if any task can make any part of it. */
    List<Gridded> anchors();
}
