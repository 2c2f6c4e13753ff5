package io.sparktensor.spark.catalyst.replay;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Node;
import java.util.List;

/** The primitives whose form for {@linkplain Stacks stacks} is more than a shifted axis. Axes are those of a row. */
record StackedPrimitives(LocalEngine engine) {
    Node indexSelect(String operator, Tensor source, int axis, Tensor index) {
        if (Stacks.isShared(index)) {
            return engine.indexSelect(operator, Node.of(source), axis + 1, Node.of(Stacks.row(index, 0)));
        }
        long rows = index.shape().size(0);
        Shape picked = source.shape().with(0, rows).with(axis + 1, index.shape().size(1));
        if (Stacks.isShared(source) && axis == 0) {
            // A lookup in one table, such as that of embeddings.
            Tensor flat = Views.reshape(index, Shape.of(index.shape().count()));
            return engine.reshape(
                    engine.indexSelect(operator, Node.of(Stacks.row(source, 0)), 0, Node.of(flat)), picked);
        }
        Shape along =
                Shape.of().padded(picked.rank() - 1).with(axis, index.shape().size(1));
        return engine.gather(
                operator,
                Node.of(Views.expand(source, source.shape().with(0, rows))),
                axis + 1,
                Node.of(Stacks.reshape(index, along)).expand(picked));
    }

    Node countAtMost(List<Tensor> edgesAndValues) {
        List<Node> stacks = Stacks.repeated(edgesAndValues);
        return engine.reshape(
                engine.countAtMost(lines(stacks.get(0)), lines(stacks.get(1))),
                stacks.get(1).shape());
    }

    private Node lines(Node stack) {
        Shape shape = stack.shape();
        return engine.reshape(stack, Shape.of(shape.size(0) * shape.size(1), shape.size(2)));
    }
}
