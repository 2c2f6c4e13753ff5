package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.ELEMENTWISE;
import static io.sparktensor.ops.Parameter.OTHER;
import static io.sparktensor.ops.Parameter.SELF;
import static io.sparktensor.ops.Parameter.Type.MASK;

import io.sparktensor.core.DType;
import io.sparktensor.program.Node;
import io.sparktensor.program.Primitive;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Elementwise operators that give or take bools. */
final class ComparisonOperators {
    /** An integer that the tensor's dtype cannot hold must not wrap around before it is compared. */
    static final DTypeRule COMPARED = call -> {
        DType common = Promotion.COMMON.of(call);
        boolean withNumber = call.promotedOperands().stream().anyMatch(Coercion::isNumber);
        return common.isInteger() && withNumber ? DType.INT64 : common;
    };

    private static final DTypeRule BOOL = DTypeRule.always(DType.BOOL);

    private ComparisonOperators() {}

    static void declare(Family family) {
        compare(family, "eq", "`self == other`; NaN equals nothing.", Node::equalTo);
        compare(family, "ne", "`self != other`.", Node::notEqualTo);
        compare(family, "ge", "`self >= other`.", (self, other) -> other.atMost(self));
        compare(family, "gt", "`self > other`.", (self, other) -> other.below(self));
        family.alias("greater");
        compare(family, "le", "`self <= other`.", Node::atMost);
        family.alias("less_equal");
        compare(family, "lt", "`self < other`.", Node::below);
        family.alias("less");

        logical(family, "logical_and", "Whether both are nonzero.", Node::and);
        logical(family, "logical_or", "Whether either is nonzero.", Node::or);
        logical(family, "logical_xor", "Whether exactly one is nonzero.", Node::notEqualTo);

        test(family, "logical_not", "Whether an element is zero.", Node::not);
        test(family, "isnan", "Whether an element is NaN.", Node::isNaN);
        test(family, "isfinite", "Whether an element is neither NaN nor infinite.", Node::isFinite);
        test(
                family,
                "isinf",
                "Whether an element is infinite.",
                self -> self.isFinite().or(self.isNaN()).not());
        test(family, "signbit", "Whether the sign bit is set, as it is in -0.0.", ComparisonOperators::signBit);

        family.declare("where", ELEMENTWISE, "`self` where the condition holds, and `other` where it does not.")
                .taking(MASK.named("condition"), SELF, OTHER.shownAs("0"))
                .givingElements(call -> call.node("condition").choose(call.self(), call.other()));
    }

    private static void compare(Family family, String name, String summary, BinaryOperator<Node> comparison) {
        family.declare(name, ELEMENTWISE, summary)
                .taking(SELF, OTHER.shownAs("3"))
                .promoting(COMPARED)
                .givingElements(BOOL, call -> comparison.apply(call.self(), call.other()));
    }

    private static void logical(Family family, String name, String summary, BinaryOperator<Node> connective) {
        family.declare(name, ELEMENTWISE, summary)
                .taking(SELF.shownAs("[true, true, false]"), OTHER.shownAs("[true, false, false]"))
                .promoting(BOOL)
                .givingElements(call -> connective.apply(call.self(), call.other()));
    }

    private static void test(Family family, String name, String summary, UnaryOperator<Node> test) {
        family.declare(name, ELEMENTWISE, summary).givingElements(BOOL, call -> test.apply(call.self()));
    }

    private static Node signBit(Node self) {
        return (self.dtype().isFloating() ? self.like(1).apply(Primitive.COPY_SIGN, self) : self).below(0);
    }
}
