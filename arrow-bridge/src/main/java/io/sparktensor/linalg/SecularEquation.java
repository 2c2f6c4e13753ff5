package io.sparktensor.linalg;

import java.io.Serializable;
import java.util.Arrays;

/**
 * {@code 1 + sum(weight / (pole - x)) = 0}, for ascending poles and positive weights. It has one root above each pole.
 * A step solves a model with only the two poles around the root, and bisection guards it.
 */
final class SecularEquation {
    private static final double ROUNDINGS = 2 * Math.ulp(1.0);

    /** After so many steps every other one is a bisection, which bounds their number. */
    private static final int FREE_STEPS = 24;

    /** A root as an offset from its nearest pole, which keeps the digits of its distance from every pole. */
    record Root(double pole, double offset) implements Serializable {
        /** Returns how far the root lies below a pole. */
        double below(double other) {
            return (other - pole) - offset;
        }
    }

    /** The sum over the poles on one side of a point, and its slope. */
    private record Side(double sum, double slope) {}

    private final double[] poles;
    private final double[] weights;

    SecularEquation(double[] poles, double[] weights) {
        this.poles = poles;
        this.weights = weights;
    }

    Root root(int j) {
        boolean last = j == poles.length - 1;
        double gap = last ? 2 * Arrays.stream(weights).sum() : poles[j + 1] - poles[j];
        Root x = new Root(poles[j], gap / 2);
        double low = 0;
        double high = gap;
        for (int step = 0; ; step++) {
            Side left = side(x, 0, j + 1, 1);
            Side right = side(x, poles.length - 1, j, -1);
            double value = 1 + left.sum + right.sum;
            if (Math.abs(value) <= ROUNDINGS * (1 - left.sum + right.sum)) {
                return x;
            }
            if (step == 0 && value < 0 && !last) {
                x = new Root(poles[j + 1], -gap / 2);
                high = 0;
            }
            low = value < 0 ? x.offset : low;
            high = value < 0 ? high : x.offset;

            double toLeft = x.below(poles[j]);
            double toRight = last ? 0 : x.below(poles[j + 1]);
            double constant = value - toLeft * left.slope - toRight * right.slope;
            double leftWeight = toLeft * toLeft * left.slope;
            double rightWeight = toRight * toRight * right.slope;
            double next = last
                    ? leftWeight / constant
                    : x.offset > 0
                            ? modelRoot(constant, leftWeight, rightWeight, gap)
                            : -modelRoot(-constant, rightWeight, leftWeight, gap);
            if (Math.abs(next - x.offset) <= Math.ulp(x.offset)) {
                return x;
            }
            if (!(low < next && next < high) || (step > FREE_STEPS && step % 2 == 0)) {
                next = (low + high) / 2;
            }
            if (!(low < next && next < high)) {
                return x;
            }
            x = new Root(x.pole, next);
        }
    }

    /** Solves {@code constant - near / x + far / (gap - x) = 0} between 0 and the gap. */
    private static double modelRoot(double constant, double near, double far, double gap) {
        double linear = constant * gap + near + far;
        double root = Math.sqrt(Math.abs(linear * linear - 4 * constant * near * gap));
        return linear > 0 ? 2 * near * gap / (linear + root) : (linear - root) / (2 * constant);
    }

    /** Adds the far poles first, whose terms are the small ones. */
    private Side side(Root x, int first, int end, int step) {
        double sum = 0;
        double slope = 0;
        for (int i = first; i != end; i += step) {
            double reciprocal = 1 / x.below(poles[i]);
            double term = weights[i] * reciprocal;
            sum += term;
            slope += term * reciprocal;
        }
        return new Side(sum, slope);
    }
}
