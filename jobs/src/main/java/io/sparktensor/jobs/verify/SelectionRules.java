package io.sparktensor.jobs.verify;

import static io.sparktensor.jobs.verify.Trial.require;

import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The rules for results that choose among elements: by rank, or at random. */
final class SelectionRules {
    private static final int QUARTERS = 4;

    private SelectionRules() {}

    static void topk(Trial trial) {
        Tensor source = trial.call().tensorArgument(0);
        Tensor values = trial.got().get(0);
        Trial.requireEqual("values", values, trial.wanted().get(0));
        long[] sizes = values.shape().toArray();
        int axis = Math.floorMod(
                (Long) Objects.requireNonNull(trial.call().arguments().get(2)), sizes.length);
        long[] indices = trial.got().get(1).toLongArray();
        Set<String> seen = new HashSet<>();
        for (int position = 0; position < indices.length; position++) {
            long[] place = new long[sizes.length];
            long rest = position;
            for (int dim = sizes.length - 1; dim >= 0; rest /= sizes[dim--]) {
                place[dim] = rest % sizes[dim];
            }
            Scalar value = values.get(place);
            place[axis] = indices[position];
            require(place[axis] >= 0 && place[axis] < source.shape().size(axis), "an index is out of range");
            require(seen.add(Arrays.toString(place)), "an index is repeated");
            Scalar selected = source.get(place);
            require(
                    selected.equals(value)
                            || (value.dtype().isFloating()
                                    && Double.compare(selected.asDouble() + 0.0, value.asDouble() + 0.0) == 0),
                    "an index does not select its value");
        }
    }

    static void multinomial(Trial trial) {
        Tensor given = trial.call().tensorArgument(0);
        boolean replacement = trial.call().flagArgument(2);
        int categories = (int) given.shape().size(-1);
        int draws = (int) trial.got().get(0).shape().size(-1);
        List<Double> weights = Arrays.stream(given.toDoubleArray()).boxed().toList();
        long[] samples = trial.got().get(0).toLongArray();
        Map<List<Double>, List<long[]>> pooled = new HashMap<>();
        for (int row = 0; row * draws < samples.length; row++) {
            List<Double> own = weights.subList(row * categories, (row + 1) * categories);
            long[] drawn = Arrays.copyOfRange(samples, row * draws, (row + 1) * draws);
            require(
                    Arrays.stream(drawn)
                            .allMatch(index -> index >= 0 && index < categories && own.get((int) index) > 0),
                    "an index has no positive weight");
            require(replacement || Arrays.stream(drawn).distinct().count() == draws, "an index is repeated");
            pooled.computeIfAbsent(own, unused -> new ArrayList<>()).add(drawn);
        }
        pooled.forEach((own, rows) -> {
            double total = own.stream().mapToDouble(Double::doubleValue).sum();
            double[] first = own.stream().mapToDouble(weight -> weight / total).toArray();
            requirePlausible(
                    rows.stream()
                            .flatMapToLong(row -> Arrays.stream(row, 0, replacement ? draws : 1))
                            .toArray(),
                    first);
            if (!replacement && draws > 1) {
                double odds = Arrays.stream(first).map(p -> p / (1 - p)).sum();
                double[] second =
                        Arrays.stream(first).map(p -> p * (odds - p / (1 - p))).toArray();
                requirePlausible(rows.stream().mapToLong(row -> row[1]).toArray(), second);
            }
        });
    }

    static void permutation(Trial trial) {
        List<Tensor> inputs = IntStream.range(0, trial.got().size())
                .mapToObj(trial.call()::tensorArgument)
                .toList();
        require(rows(trial.got()).equals(rows(inputs)), "not one permutation of the input rows");
    }

    static void uniformPermutation(Trial trial) {
        permutation(trial);
        long[] order = trial.got().get(0).toLongArray();
        int length = order.length;
        double[] even = {0.25, 0.25, 0.25, 0.25};
        for (int quarter = 0; quarter < QUARTERS; quarter++) {
            LongStream values = Arrays.stream(order, quarter * length / QUARTERS, (quarter + 1) * length / QUARTERS);
            requirePlausible(values.map(value -> QUARTERS * value / length).toArray(), even);
        }
        long ascents =
                IntStream.range(1, length).filter(i -> order[i - 1] < order[i]).count();
        Trial.requireSmall(
                "the number of ascents", (double) ascents - (length - 1) / 2.0, 6 * Math.sqrt((length + 1) / 12.0));
    }

    /** A fair sampler breaks one such bound with a probability below 4e-8. */
    private static void requirePlausible(long[] draws, double[] probabilities) {
        int[] counts = new int[probabilities.length];
        Arrays.stream(draws).forEach(draw -> counts[(int) draw]++);
        for (int category = 0; category < counts.length; category++) {
            double mean = draws.length * probabilities[category];
            double spread = 6 * Math.sqrt(Math.abs(mean * (1 - probabilities[category]))) + 12;
            Trial.requireSmall("the count of category " + category, counts[category] - mean, spread);
        }
    }

    /** Returns the text of each row, across all tensors, in sorted order. */
    private static List<String> rows(List<Tensor> tensors) {
        String[] rows = new String[(int) tensors.get(0).shape().size(0)];
        Arrays.fill(rows, "");
        for (Tensor tensor : tensors) {
            double[] reals = tensor.toDoubleArray();
            long[] integers = tensor.toLongArray();
            for (int i = 0; i < reals.length; i++) {
                rows[i / (reals.length / rows.length)] += reals[i] + "/" + integers[i] + " ";
            }
        }
        return Arrays.stream(rows).sorted().toList();
    }
}
