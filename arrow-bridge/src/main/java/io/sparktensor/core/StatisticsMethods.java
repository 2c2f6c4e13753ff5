package io.sparktensor.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Histograms, sampling and losses. A seed gives the same draws on every kind of tensor and at any blocking.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface StatisticsMethods<T> extends TensorValue<T> {
    /** Counts or summed weights, and a vector of edges for each of their dimensions. */
    record Histogram<T>(T hist, List<T> binEdges) {}

    /** Two tensors under one permutation. */
    record Shuffled<T>(T self, T other) {}

    /** Returns the histogram in equal bins over a range {low, high}, or over the data if it is null. */
    default Histogram<T> histogram(long bins, double @Nullable [] range, @Nullable Operand weight, boolean density) {
        List<Object> outputs = Calls.all(this, "histogram", bins, range, weight, density);
        return new Histogram<>(Calls.tensor(this, outputs, 0), List.of(Calls.tensor(this, outputs, 1)));
    }

    /** Returns the histogram between ascending edges. */
    default Histogram<T> histogram(Operand edges, @Nullable Operand weight, boolean density) {
        List<Object> outputs = Calls.all(this, "histogram", edges, null, weight, density);
        return new Histogram<>(Calls.tensor(this, outputs, 0), List.of(Calls.tensor(this, outputs, 1)));
    }

    /** Returns the histogram of the points along the last dimension; a range has two numbers for each axis. */
    default Histogram<T> histogramdd(
            long[] bins, double @Nullable [] range, @Nullable Operand weight, boolean density) {
        List<Object> outputs = Calls.all(this, "histogramdd", bins, range, weight, density);
        return new Histogram<>(Calls.tensor(this, outputs, 0), Calls.tensors(this, outputs, 1));
    }

    /** Returns the histogram of the points along the last dimension, between ascending edges for each axis. */
    default Histogram<T> histogramdd(List<? extends Operand> edges, @Nullable Operand weight, boolean density) {
        List<Object> outputs = Calls.all(this, "histogramdd", edges, null, weight, density);
        return new Histogram<>(Calls.tensor(this, outputs, 0), Calls.tensors(this, outputs, 1));
    }

    /** Returns the edges of {@link #histogramdd} without counting. */
    default List<T> histogramddBinEdges(long[] bins, double @Nullable [] range) {
        return Calls.tensors(this, Calls.all(this, "histogramdd_bin_edges", bins, range), 0);
    }

    /** Returns the mean cross entropy of these logits against int64 labels or class probabilities. */
    default T crossEntropyLoss(Operand target) {
        return Calls.on(this, "cross_entropy_loss", target);
    }

    /** Returns the cross entropy; {@code reduction} is 0 for none, 1 for the mean and 2 for the sum. */
    default T crossEntropyLoss(
            Operand target, @Nullable Operand weight, int reduction, long ignoreIndex, double labelSmoothing) {
        return Calls.on(this, "cross_entropy_loss", target, weight, reduction, ignoreIndex, labelSmoothing);
    }
}
