package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.ELEMENTWISE;
import static io.sparktensor.ops.Parameter.OTHER;
import static io.sparktensor.ops.Parameter.SELF;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Node;
import io.sparktensor.program.Primitive;
import java.util.function.BinaryOperator;

/** Operators on the bits of integers and bools, in two's complement. */
final class BitwiseOperators {
    private static final Parameter BITS = SELF.shownAs("[12, 10]");

    private static final DTypeRule WHOLE = call -> {
        DType dtype = Promotion.COMMON.of(call);
        if (dtype.isFloating()) {
            throw Kind.DTYPE.error("takes integers or bools, not %s", dtype);
        }
        return dtype;
    };

    private BitwiseOperators() {}

    static void declare(Family family) {
        binary(family, "bitwise_and", "The bits that both have.", WHOLE, BitwiseOperators::and);
        binary(
                family,
                "bitwise_or",
                "The bits that either has.",
                WHOLE,
                (x, y) -> x.plus(y).minus(and(x, y)));
        binary(
                family,
                "bitwise_xor",
                "The bits that one alone has.",
                WHOLE,
                (x, y) -> x.plus(y).minus(and(x, y).times(2)));
        family.declare("bitwise_not", ELEMENTWISE, "Flips every bit.")
                .taking(BITS)
                .promoting(WHOLE)
                .givingElements(call -> call.dtype() == DType.BOOL
                        ? call.self().not()
                        : call.self().like(-1).minus(call.self()));
        DTypeRule integers = call -> WHOLE.of(call).promote(Promotion.NUMERIC.of(call));
        binary(
                family,
                "bitwise_left_shift",
                "Shifts left; a count that is negative or too large gives 0.",
                integers,
                BitwiseOperators::left);
        binary(
                family,
                "bitwise_right_shift",
                "Shifts right and keeps the sign, which is all that a negative or too large count leaves.",
                integers,
                BitwiseOperators::right);
    }

    private static void binary(
            Family family, String name, String summary, DTypeRule promotion, BinaryOperator<Node> onLongs) {
        family.declare(name, ELEMENTWISE, summary)
                .taking(BITS, OTHER.shownAs("2"))
                .promoting(promotion)
                .givingElements(call ->
                        onLongs.apply(call.self().to(DType.INT64), call.other().to(DType.INT64)));
    }

    private static Node and(Node x, Node y) {
        return x.apply(Primitive.BITWISE_AND, y);
    }

    private static Node left(Node x, Node count) {
        return x.times(x.like(2).apply(Primitive.POWER, count.min(count.like(Long.SIZE))));
    }

    private static Node right(Node x, Node count) {
        Node inRange = count.above(-1).and(count.below(Long.SIZE - 1));
        Node divisor = x.like(2).apply(Primitive.POWER, inRange.choose(count, count.like(0)));
        return inRange.choose(
                x.apply(Primitive.FLOOR_DIVIDE, divisor),
                x.below(0).to(DType.INT64).negate());
    }
}
