package io.sparktensor.ops;

import static io.sparktensor.ops.Distribution.MATRIX;
import static io.sparktensor.ops.Distribution.REDUCTION;
import static io.sparktensor.ops.Parameter.OTHER;
import static io.sparktensor.ops.Parameter.SELF;

import io.sparktensor.core.Shape;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;

/** Products of vectors and matrices. */
final class ProductOperators {
    private ProductOperators() {}

    static void declare(Family family) {
        family.declare("matmul", MATRIX, "The product of vectors, matrices, or batches of matrices that broadcast.")
                .taking(SELF, OTHER)
                .promoting(Promotion.SAME_NUMERIC)
                .giving(ProductOperators::productRank, ProductOperators::matmul);
        family.declare("dot", REDUCTION, "The inner product of two vectors.")
                .taking(SELF.shownAs("[1.0, 2.0]"), OTHER.shownAs("[3.0, 4.0]"))
                .promoting(Promotion.SAME_NUMERIC)
                .giving(RankRule.always(0), call -> {
                    if (call.shape("self").rank() != 1 || !call.shape("self").equals(call.shape("other"))) {
                        throw call.mismatch("other", "must be a vector as long as the vector", "self");
                    }
                    return Reduced.whole(
                            call.engine(), Reduction.SUM, call.self().times(call.other()));
                });
    }

    private static int productRank(Call call) {
        int left = call.type("self").rank();
        int right = call.type("other").rank();
        if (left < 0 || right < 0) {
            return TensorType.UNKNOWN_RANK;
        }
        return Math.max(2, Math.max(left, right)) - (left == 1 ? 1 : 0) - (right == 1 ? 1 : 0);
    }

    private static Node matmul(Call call) {
        Engine engine = call.engine();
        Node self = call.self();
        Node other = call.other();
        if (self.rank() == 0 || other.rank() == 0) {
            throw call.mismatch("other", "needs at least one dimension, as does", "self");
        }
        int rank = Math.max(2, Math.max(self.rank(), other.rank()));
        Shape left = self.shape().padded(rank);
        Shape right = (other.rank() == 1 ? other.shape().append(1) : other.shape()).padded(rank);
        if (left.size(-1) != right.size(-2)) {
            throw call.mismatch("other", "must have one row for each column of", "self");
        }
        if (!Axes.broadcastable(left.range(0, rank - 2), right.range(0, rank - 2))) {
            throw call.mismatch("other", "has a batch that does not broadcast with", "self");
        }
        Node product = engine.matmul(Axes.reshape(engine, self, left), Axes.reshape(engine, other, right));
        return Axes.squeeze(engine, product, self.rank() == 1 ? rank - 2 : -1, other.rank() == 1 ? rank - 1 : -1);
    }
}
