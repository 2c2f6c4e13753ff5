package io.sparktensor.spark.linalg;

import io.sparktensor.linalg.Regression;
import io.sparktensor.program.Node;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Takes the intercept out of {@code [ones A] X = B}. A reflection turns its column into a multiple of the first unit
 * vector; the first row then gives the intercept for any slopes, and the other rows are a problem for the slopes alone.
 */
final class CentredProblem {
    private final Algebra algebra;
    private final double pivot;
    private final Node reflected;
    private final Node reflectedTargets;
    private final Node features;
    private final double[] units;

    CentredProblem(Algebra algebra, Node design, Node targets, Regression rule) {
        Node ones = algebra.columns(design, 0, 1);
        double length = algebra.norm(ones);
        // The first element is a root of a weight, or on R's diagonal: never negative, so nothing cancels.
        Node mirror =
                algebra.keep(ones.over(length == 0 ? 1 : length).plus(Algebra.identity(Algebra.height(ones), 1, 0)));
        double scale = 2 / Math.pow(algebra.norm(mirror), 2);
        UnaryOperator<Node> reflect = matrix -> algebra.keep(matrix.minus(
                mirror.times(Node.of(algebra.fetch(algebra.times(algebra.transposed(mirror), matrix)))
                        .times(scale))));
        this.algebra = algebra;
        this.pivot = -length;
        this.reflected = reflect.apply(algebra.columns(design, 1, Algebra.width(design) - 1));
        this.reflectedTargets = reflect.apply(targets);
        double[] norms = algebra.columnNorms(reflected);
        double[] varying = rule.varying(norms, algebra.columnNorms(belowFirstRow(reflected)));
        this.features = belowFirstRow(reflected).times(Algebra.row(varying));
        this.units = IntStream.range(0, norms.length)
                .mapToDouble(i -> rule.scaleColumns() ? norms[i] * varying[i] : 1)
                .toArray();
    }

    Node features() {
        return features;
    }

    Node targets() {
        return belowFirstRow(reflectedTargets);
    }

    /** Returns what each feature is divided by when the rank is judged. */
    double[] units() {
        return units;
    }

    /** Returns what the intercept adds to the rank: 1, unless all weights are zero. */
    int ownRank() {
        return pivot == 0 ? 0 : 1;
    }

    /** Returns the slopes below their intercept. */
    Node withIntercept(Node slopes) {
        Node kept = algebra.keep(slopes);
        Node rest = algebra.rows(reflectedTargets, 0, 1).minus(algebra.times(algebra.rows(reflected, 0, 1), kept));
        return algebra.stacked(rest.over(pivot == 0 ? 1 : pivot), kept);
    }

    private Node belowFirstRow(Node matrix) {
        return algebra.rows(matrix, 1, Algebra.height(matrix) - 1);
    }
}
