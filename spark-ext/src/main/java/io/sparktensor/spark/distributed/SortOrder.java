package io.sparktensor.spark.distributed;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.Indexing;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/** A stable sort along an axis that keeps the first {@code limit} positions, as tasks apply it to their parts. */
record SortOrder(int axis, boolean descending, long limit) implements Serializable {
    /** Returns the sorted values of a unit's first operand, and their positions along the whole axis. */
    List<Tensor> sort(Unit unit) {
        LocalEngine engine = unit.engine();
        Engine.Sorted sorted = engine.sort(unit.node(0), axis, descending, limit);
        long start = unit.window(0).start(axis);
        return List.of(
                engine.fetch(sorted.values()),
                engine.fetch(start == 0 ? sorted.indices() : sorted.indices().plus(start)));
    }

    /** Sorts runs of values and positions together. Of equal values, that of the earlier run comes first. */
    List<Tensor> merge(LocalEngine engine, List<List<Tensor>> runs) {
        Engine.Sorted sorted = engine.sort(Node.of(joined(runs, 0)), axis, descending, limit);
        Tensor positions = engine.backend().gather(joined(runs, 1), axis, engine.fetch(sorted.indices()));
        return List.of(engine.fetch(sorted.values()), positions);
    }

    /** Joins the values, at position 0, or the positions, at 1, of some runs. */
    Tensor joined(List<List<Tensor>> runs, int position) {
        return Indexing.concatenate(runs.stream().map(run -> run.get(position)).toList(), axis);
    }

    /** Returns the values and the positions that some code will build in a grid. */
    List<Node> schedule(ClusterEngine engine, Node value, Grid grid, Supplier<List<Blocks>> build) {
        return engine.schedule(
                List.of(value),
                List.of(new Timing.Promised(value.dtype(), grid), new Timing.Promised(DType.INT64, grid)),
                build);
    }

    /** Returns the values and the positions of a sort's results. */
    List<Blocks> outputs(Results results, DType dtype, Grid grid) {
        return List.of(
                results.blocks("sorted values", 0, dtype, grid),
                results.blocks("sorted indices", 1, DType.INT64, grid));
    }
}
