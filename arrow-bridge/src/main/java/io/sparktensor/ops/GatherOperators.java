package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.ROUTING;
import static io.sparktensor.ops.Parameter.DIM;
import static io.sparktensor.ops.Parameter.SELF;
import static io.sparktensor.ops.Parameter.Type.FLAG;
import static io.sparktensor.ops.Parameter.Type.INDEX;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;

/** Operators that read at indices. */
final class GatherOperators {
    static final Parameter ELEMENT_INDEX = INDEX.named("index");
    static final Parameter SLICE_INDEX = INDEX.named("index").shownAs("[1, 0]");
    static final Parameter SPARSE_GRAD = FLAG.named("sparse_grad").or(false);

    private GatherOperators() {}

    static void declare(Family family) {
        family.declare("gather", ROUTING, "For dim 1, `result[i][j] = self[i][index[i][j]]`; no index is negative.")
                .taking(SELF, DIM, ELEMENT_INDEX, SPARSE_GRAD)
                .giving(RankRule.like("index"), call -> {
                    call.keepNames();
                    return gather(call, call.self());
                });
        family.declare("index_select", ROUTING, "Whole slices along a dimension, by a vector; no index is negative.")
                .taking(SELF, DIM, SLICE_INDEX)
                .giving(RankRule.like("self"), GatherOperators::indexSelect);
        family.declare("take", ROUTING, "Elements by row-major position; negative ones count from the end.")
                .taking(SELF, ELEMENT_INDEX)
                .giving(RankRule.like("index"), call -> take(call, call.self(), call.node("index")));
        family.declare(
                        "take_along_dim",
                        ROUTING,
                        "`gather` with broadcasting and negative indices; flat without a dim.")
                .taking(SELF, INDEX.named("indices"), DIM.optional())
                .giving(call -> call.has("dim") ? call.type("self").rank() : 1, GatherOperators::takeAlongDim);
    }

    /** Picks by row-major position, in the shape of the index. */
    static Node take(Call call, Node source, Node index) {
        Engine engine = call.engine();
        Node positions = Axes.flatten(engine, fromEnd(index, source.shape().count()));
        Node taken = engine.indexSelect(call.operator(), Axes.flatten(engine, source), 0, positions);
        return Axes.reshape(engine, taken, index.shape());
    }

    /** Returns an index as it is. Computing it fails unless its values lie in [0, size). */
    static Node checked(Call call, Node index, long size) {
        return Axes.pairedWith(
                call.engine(),
                Axes.reshape(
                        call.engine(),
                        call.engine()
                                .indexSelect(
                                        call.operator(),
                                        Axes.counting(size),
                                        0,
                                        Axes.flatten(call.engine(), Axes.byPosition(call.engine(), index))),
                        index.shape()),
                index);
    }

    /** Gathers by the call's {@code dim} and {@code index} from a value that has the shape of {@code self}. */
    static Node gather(Call call, Node source) {
        Engine engine = call.engine();
        int axis = call.axis("dim", source.rank());
        if (call.shape("index").count() == 0) {
            Node nothing = source.like(0).expand(call.shape("index"));
            for (int own = 0; own < nothing.rank(); own++) {
                boolean shared = own != axis
                        && own < source.rank()
                        && source.shape().size(own) == nothing.shape().size(own);
                nothing = engine.paired(nothing, own, call.node("index"), own);
                nothing = shared ? engine.paired(nothing, own, source, own) : nothing;
            }
            return nothing;
        }
        requireWithin(call, "self", axis);
        Node index = Axes.withAnAxis(engine, call.node("index"));
        Node part = corner(engine, Axes.withAnAxis(engine, source), index.shape(), axis);
        return Axes.reshape(engine, engine.gather(call.operator(), part, axis, index), call.shape("index"));
    }

    /** Refuses an {@code index} of another rank than a tensor, or larger than it along any axis but one. */
    static void requireWithin(Call call, String tensor, int freeAxis) {
        Shape index = call.shape("index");
        Shape outer = call.shape(tensor);
        int rank = Math.max(1, outer.rank());
        if (Math.max(1, index.rank()) != rank) {
            throw call.mismatch("index", "must have the rank of", tensor);
        }
        for (int axis : Axes.except(rank, freeAxis)) {
            if (index.padded(rank).size(axis) > outer.padded(rank).size(axis)) {
                throw call.mismatch("index", "is larger along dim " + axis + " than", tensor);
            }
        }
    }

    /** Returns the leading part of a value that has the given sizes along every axis but one. */
    static Node corner(Engine engine, Node value, Shape sizes, int freeAxis) {
        Node part = value;
        for (int axis : Axes.except(value.rank(), freeAxis)) {
            part = Axes.narrow(engine, part, axis, 0, sizes.size(axis));
        }
        return part;
    }

    static Node vectorIndex(Call call) {
        if (call.shape("index").rank() > 1) {
            throw Kind.SHAPE.error("index must be a vector, not of shape %s", call.shape("index"));
        }
        return Axes.withAnAxis(call.engine(), call.node("index"));
    }

    private static Node indexSelect(Call call) {
        Engine engine = call.engine();
        Node self = call.self();
        int axis = call.axis("dim", self.rank());
        Node index = vectorIndex(call);
        if (self.rank() == 0 && index.shape().count() != 1) {
            throw call.mismatch("index", "must have one element for", "self");
        }
        call.keepNames();
        Node selected = engine.indexSelect(call.operator(), Axes.withAnAxis(engine, self), axis, index);
        return self.rank() == 0 ? engine.reshape(selected, self.shape()) : selected;
    }

    private static Node takeAlongDim(Call call) {
        Node self = call.self();
        Node indices = call.node("indices");
        if (!call.has("dim")) {
            return take(call, self, Axes.flatten(call.engine(), indices));
        }
        if (self.rank() != indices.rank()) {
            throw call.mismatch("indices", "must have the rank of", "self");
        }
        int axis = call.axis("dim", self.rank());
        if (self.rank() == 0) {
            return take(call, self, indices);
        }
        Shape sourceRest = self.shape().with(axis, 1);
        Shape indexRest = indices.shape().with(axis, 1);
        if (!Axes.broadcastable(sourceRest, indexRest)) {
            throw call.mismatch("indices", "does not broadcast, apart from dim " + axis + ", with", "self");
        }
        call.keepNames();
        Node wrapped = fromEnd(indices, self.shape().size(axis));
        return call.engine().gather(call.operator(), self.expand(indexRest), axis, wrapped.expand(sourceRest));
    }

    /** An index that is out of range stays as it is, so that the error shows what the user gave. */
    static Node fromEnd(Node index, long size) {
        return index.below(0).and(index.above(-size - 1)).choose(index.plus(size), index);
    }
}
