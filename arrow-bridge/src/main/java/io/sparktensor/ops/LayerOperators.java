package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.ELEMENTWISE;
import static io.sparktensor.ops.Distribution.REDUCTION;
import static io.sparktensor.ops.Distribution.ROUTING;
import static io.sparktensor.ops.Parameter.SELF;
import static io.sparktensor.ops.Parameter.Type.INDEX;
import static io.sparktensor.ops.Parameter.Type.INTEGER;
import static io.sparktensor.ops.Parameter.Type.INTEGERS;
import static io.sparktensor.ops.Parameter.Type.NUMBER;
import static io.sparktensor.ops.Parameter.Type.OPERAND;
import static io.sparktensor.ops.Parameter.Type.TEXT;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Primitive;
import io.sparktensor.program.Reduction;
import java.util.List;
import java.util.stream.IntStream;

/** The layers of neural networks that have no other family. */
final class LayerOperators {
    private LayerOperators() {}

    static void declare(Family family) {
        family.declare(
                        "gelu",
                        ELEMENTWISE,
                        "`self` times the normal distribution function, or its `'tanh'` approximation.")
                .taking(SELF, TEXT.named("approximate").or("none"))
                .promoting(Promotion.FLOATING)
                .givingElements(LayerOperators::gelu);
        family.declare(
                        "softplus",
                        ELEMENTWISE,
                        "`log(1 + exp(beta * self)) / beta`, or `self` once `beta * self` passes the threshold.")
                .taking(
                        SELF,
                        NUMBER.named("beta").or(1),
                        NUMBER.named("threshold").or(20))
                .promoting(Promotion.FLOATING)
                .givingElements(call -> {
                    Node scaled = call.self().times(call.number("beta"));
                    Node soft =
                            scaled.apply(Primitive.EXP).apply(Primitive.LOG1P).over(call.number("beta"));
                    return scaled.above(call.number("threshold")).choose(call.self(), soft);
                });
        family.declare(
                        "layer_norm",
                        REDUCTION,
                        "Gives the last dimensions mean 0 and variance 1, then scales and shifts them.")
                .taking(
                        SELF,
                        INTEGERS.named("normalized_shape").shownAs("[2]"),
                        OPERAND.named("weight").optional(),
                        OPERAND.named("bias").optional(),
                        NUMBER.named("eps").or(1e-5))
                .promoting(Promotion.SAME_FLOATING)
                .giving(RankRule.like("self"), LayerOperators::layerNorm);
        family.declare(
                        "one_hot",
                        ROUTING,
                        "A last dimension that is 1 at each label; -1 classes means the largest label plus one.")
                .taking(
                        INDEX.named("self").shownAs("[2, 0]"),
                        INTEGER.named("num_classes").or(-1))
                .promoting(DTypeRule.always(DType.INT64))
                .giving(RankRule.like("self").plus(1), LayerOperators::oneHot);
    }

    private static Node gelu(Call call) {
        Node x = call.self();
        Node sigmoid = call.choice("approximate", "none", "tanh").equals("none")
                ? x.times(Math.sqrt(0.5)).apply(Primitive.ERF)
                : x.plus(x.times(x).times(x).times(0.044715))
                        .times(Math.sqrt(2 / Math.PI))
                        .apply(Primitive.TANH);
        return x.times(0.5).times(sigmoid.plus(1));
    }

    private static Node layerNorm(Call call) {
        Node self = call.self();
        Shape last = Shape.of(call.integers("normalized_shape"));
        int first = self.rank() - last.rank();
        if (last.rank() == 0
                || first < 0
                || !self.shape().range(first, self.rank()).equals(last)) {
            throw Kind.SHAPE.error("normalized_shape %s is not the end of shape %s", last, self.shape());
        }
        for (String name : List.of("weight", "bias")) {
            if (call.has(name) && !call.shape(name).equals(last)) {
                throw Kind.SHAPE.error("%s must have shape %s, not %s", name, last, call.shape(name));
            }
        }
        Reduced axes = new Reduced(
                call, self.shape(), IntStream.range(first, self.rank()).toArray(), true);
        Node centred =
                self.minus(axes.by(Reduction.SUM, self).over(axes.count()).to(call.dtype()));
        Node variance = axes.by(Reduction.SUM, centred.times(centred)).over(axes.count());
        Node result = centred.over(
                variance.plus(call.number("eps")).apply(Primitive.SQRT).to(call.dtype()));
        result = call.has("weight") ? result.times(call.node("weight")) : result;
        return axes.result(call.has("bias") ? result.plus(call.node("bias")) : result);
    }

    private static Node oneHot(Call call) {
        Engine engine = call.engine();
        Node labels = call.self();
        long classes = call.integer("num_classes");
        if (classes < -1) {
            throw Kind.ARGUMENT.error("num_classes must be -1 or a count, not %d", classes);
        }
        if (classes == -1) {
            classes = Math.max(0, engine.fetch(call.via("amax", labels)).get().asLong() + 1);
        }
        return Axes.unsqueeze(engine, GatherOperators.checked(call, labels, classes), labels.rank())
                .equalTo(Axes.counting(classes));
    }
}
