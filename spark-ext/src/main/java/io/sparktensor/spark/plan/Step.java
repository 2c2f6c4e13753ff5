package io.sparktensor.spark.plan;

import io.sparktensor.core.DType;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.block.Grid;
import io.sparktensor.spark.block.Gridded;
import io.sparktensor.spark.distributed.ClusterEngine;
import io.sparktensor.spark.distributed.Timing;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** One result of a primitive that cannot be fused. Its grid is known at once; its RDD is built when it is first needed. */
final class Step implements Gridded {
    /** A call of a primitive, which its results share. */
    static final class Call {
        private final ClusterEngine engine;
        private final List<Node> operands;
        private final Supplier<List<Blocks>> builder;
        private final AtomicReference<List<Blocks>> built = new AtomicReference<>();

        Call(ClusterEngine engine, List<Node> operands, Supplier<List<Blocks>> builder) {
            this.engine = engine;
            this.operands = operands;
            this.builder = builder;
        }

        List<Node> operands() {
            return operands;
        }

        boolean isBuilt() {
            return built.get() != null;
        }

        /** Building may run a job, so it holds no lock; of two threads that race, the first to finish counts. */
        void build() {
            built.compareAndSet(null, builder.get());
        }
    }

    private final Call call;
    private final int position;
    private final Timing.Promised promised;

    Step(Call call, int position, Timing.Promised promised) {
        this.call = call;
        this.position = position;
        this.promised = promised;
    }

    Call call() {
        return call;
    }

    @Override
    public DType dtype() {
        return promised.dtype();
    }

    @Override
    public Grid grid() {
        return promised.grid();
    }

    @Override
    public boolean hasOrigin() {
        return false;
    }

    @Override
    public Blocks blocks() {
        if (!call.isBuilt()) {
            call.engine.planned(Node.of(this));
        }
        return Objects.requireNonNull(call.built.get()).get(position);
    }
}
