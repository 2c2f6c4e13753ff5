package io.sparktensor.cpu;

/**
 * The sum or an extreme of a run of floats or doubles. A sum adds the elements of its whole groups place by place, merges
 * those {@link Kernel#GROUP} doubles {@linkplain #pairwise pairwise}, and then adds the remaining elements in order.
 */
@FunctionalInterface
public interface Fold {
    /**
     * Reduces whole groups of a tile, at least one.
     *
     * @param partials scratch space for one group
     */
    double of(Tile tile, int from, int count, double[] partials);

    static double pairwise(double[] partials) {
        return (four(partials, 0) + four(partials, 4)) + (four(partials, 8) + four(partials, 12));
    }

    private static double four(double[] values, int first) {
        return (values[first] + values[first + 1]) + (values[first + 2] + values[first + 3]);
    }
}
