package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.ROUTING;
import static io.sparktensor.ops.Parameter.DIM;
import static io.sparktensor.ops.Parameter.SELF;
import static io.sparktensor.ops.Parameter.Type.FLAG;
import static io.sparktensor.ops.Parameter.Type.OPERAND;
import static io.sparktensor.ops.Parameter.Type.OPERANDS;
import static io.sparktensor.ops.Parameter.Type.TENSOR;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import java.util.ArrayList;
import java.util.List;

/** Operators that give a tensor with some elements replaced. Of several writes to one place, the last counts. */
final class WriteOperators {
    private static final RankRule SAME_RANK = RankRule.like("self");

    private WriteOperators() {}

    static void declare(Family family) {
        family.declare("scatter", ROUTING, "For dim 1, puts `src[i][j]`, or a number, at `self[i][index[i][j]]`.")
                .taking(SELF, DIM, GatherOperators.ELEMENT_INDEX, TENSOR.named("src"))
                .giving(call -> likeSelf(call, "src"), SAME_RANK, WriteOperators::scatter);
        family.declare("index_copy", ROUTING, "Puts each slice of `source` at the slice that `index` names.")
                .taking(SELF, DIM, GatherOperators.SLICE_INDEX, OPERAND.named("source"))
                .promoting(Promotion.SAME)
                .giving(SAME_RANK, WriteOperators::copySlices);
        family.declare(
                        "index_put",
                        ROUTING,
                        "Puts or adds values where one index for each leading dimension, or a mask, points.")
                .taking(
                        TENSOR.named("self"),
                        OPERANDS.named("indices").shownAs("[[0, 1], [1, 0]]"),
                        TENSOR.named("values").shownAs("0.0"),
                        FLAG.named("accumulate").or(false))
                .promoting(call -> likeSelf(call, "values"))
                .giving(SAME_RANK, WriteOperators::put);
    }

    private static DType likeSelf(Call call, String written) {
        DType dtype = call.type("self").dtype();
        if (!call.isScalar(written) && call.type(written).dtype() != dtype) {
            throw Kind.DTYPE.error(
                    "%s must have the dtype of self, %s, not %s",
                    written, dtype, call.type(written).dtype());
        }
        return dtype;
    }

    /** For each place along an axis, whether an index points at it, and the last position of the index that does. */
    private record Writers(Node any, Node last) {
        static Writers of(Call call, Node keyedIndex, int axis, long size) {
            Engine engine = call.engine();
            Node index = engine.byPosition(keyedIndex, axis);
            Node counts = engine.scatterSum(call.operator(), index.like(1).expand(index.shape()), axis, index, size);
            Engine.Sorted sorted = engine.sort(index, axis, false, index.shape().size(axis));
            Node isLast = ScatterOperators.filledTo(
                    engine, SetOperators.differsFromNext(engine, sorted.values(), axis), index.shape(), 1);
            // Only the count reports a wrong index, since it knows where that stands.
            Node places = sorted.values().min(index.like(size - 1)).max(index.like(0));
            return new Writers(
                    counts.above(0),
                    engine.scatterSum(
                            call.operator(), isLast.choose(sorted.indices(), index.like(0)), axis, places, size));
        }
    }

    private static Node scatter(Call call) {
        Engine engine = call.engine();
        int axis = call.axis("dim", call.self().rank());
        call.keepNames();
        if (call.shape("index").count() == 0) {
            return call.self();
        }
        GatherOperators.requireWithin(call, "self", axis);
        Node base = Axes.withAnAxis(engine, call.self());
        Node index = Axes.withAnAxis(engine, call.node("index"));
        Writers writers = Writers.of(call, index, axis, base.shape().size(axis));
        Node values = FillOperators.filling(call, "src");
        if (!call.isScalar("src")) {
            GatherOperators.requireWithin(call, "src", -1);
            Node source = GatherOperators.corner(engine, Axes.withAnAxis(engine, values), index.shape(), -1);
            values = ScatterOperators.filledTo(
                    engine,
                    engine.gather(call.operator(), inOrderOf(engine, source, axis, index, axis), axis, writers.last),
                    base.shape(),
                    0);
        }
        return Axes.reshape(
                engine,
                ScatterOperators.filledTo(engine, writers.any, base.shape(), 0).choose(values, base),
                call.shape("self"));
    }

    private static Node copySlices(Call call) {
        Engine engine = call.engine();
        Node base = Axes.withAnAxis(engine, call.self());
        int axis = call.axis("dim", base.rank());
        Node index = GatherOperators.vectorIndex(call);
        Node source = ScatterOperators.oneSliceEach(call, base, axis, index, "source", call.node("source"));
        call.keepNames();
        if (index.shape().count() == 0) {
            return call.self();
        }
        Writers writers = Writers.of(call, index, 0, base.shape().size(axis));
        Node values =
                engine.indexSelect(call.operator(), inOrderOf(engine, source, axis, index, 0), axis, writers.last);
        return Axes.reshape(
                engine, Axes.along(engine, writers.any, axis, base.rank()).choose(values, base), call.shape("self"));
    }

    /** What is written is matched with its index by key, and then belongs to the rows that it is written to. */
    private static Node inOrderOf(Engine engine, Node source, int axis, Node index, int indexAxis) {
        return engine.byPosition(engine.paired(source, axis, index, indexAxis), axis);
    }

    private static Node put(Call call) {
        Engine engine = call.engine();
        Shape shape = call.shape("self");
        List<Node> indices = indices(call);
        Node flat = Node.constant(DType.INT64, 0);
        for (int axis = 0; axis < indices.size(); axis++) {
            long size = shape.size(axis);
            flat = flat.times(size)
                    .plus(GatherOperators.checked(call, GatherOperators.fromEnd(indices.get(axis), size), size));
        }
        long[] rest = shape.range(indices.size(), shape.rank()).toArray();
        Shape written = flat.shape().append(rest);
        Node values = FillOperators.filling(call, "values");
        if (!Axes.broadcastable(values.shape(), written)
                || !values.shape().broadcast(written).equals(written)) {
            throw Kind.SHAPE.error(
                    "values of shape %s do not broadcast to the indexed shape %s", values.shape(), written);
        }
        call.keepNames();
        Node result = call.via(
                call.flag("accumulate") ? "index_add" : "index_copy",
                Axes.reshape(
                        engine,
                        call.self(),
                        Shape.of(shape.range(0, indices.size()).count()).append(rest)),
                0,
                Axes.flatten(engine, flat),
                Axes.reshape(
                        engine,
                        values.expand(written),
                        Shape.of(flat.shape().count()).append(rest)));
        return Axes.reshape(engine, result, shape);
    }

    /** Returns one int64 index for each leading axis. A mask gives one for each of its axes. */
    private static List<Node> indices(Call call) {
        Engine engine = call.engine();
        Shape shape = call.shape("self");
        List<Node> indices = new ArrayList<>();
        for (Node index : call.nodesAsGiven("indices")) {
            boolean isMask = index.dtype() == DType.BOOL;
            int first = indices.size();
            int end = first + (isMask ? index.rank() : 1);
            if (index.dtype().isFloating()) {
                throw Kind.DTYPE.error("indices must hold integers or bools, not %s", index.dtype());
            }
            if (end > shape.rank() || (isMask && !index.shape().equals(shape.range(first, end)))) {
                throw Kind.SHAPE.error(
                        "an index of shape %s does not fit dim %d of self of shape %s", index.shape(), first, shape);
            }
            Node own = index;
            for (int axis = first; isMask && axis < end; axis++) {
                own = engine.paired(own, axis - first, call.self(), axis);
            }
            List<?> opened =
                    isMask ? (List<?>) call.allVia("nonzero_numpy", own).get(0) : List.of(own);
            opened.stream().limit(end - first).forEach(vector -> indices.add(((Node) vector).to(DType.INT64)));
        }
        return indices;
    }
}
