package io.sparktensor.ops;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Node;
import io.sparktensor.program.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sum of products over labelled axes, as permutes, reductions and matrix products in a cheap order. */
final class Contraction {
    /** A value with a label for each axis. */
    record Term(Node value, List<Integer> labels) {}

    private final Call call;
    private final Engine engine;
    private final Map<Integer, Long> sizes = new HashMap<>();
    private final List<Term> terms = new ArrayList<>();
    private final List<Integer> result;

    private Contraction(Call call, List<Integer> result) {
        this.call = call;
        this.engine = call.engine();
        this.result = result;
    }

    /** Sums the product of some terms over the labels that the result lacks. An axis of size 1 broadcasts. */
    static Node of(Call call, List<Term> terms, List<Integer> result) {
        Contraction contraction = new Contraction(call, result);
        terms.forEach(contraction::measure);
        terms.forEach(term -> contraction.terms.add(contraction.withoutBroadcasts(contraction.withoutRepeats(term))));
        return contraction.contract();
    }

    private void measure(Term term) {
        for (int axis = 0; axis < term.labels.size(); axis++) {
            long size = term.value.shape().size(axis);
            long known = sizes.getOrDefault(term.labels.get(axis), 1L);
            if (size != known && size != 1 && known != 1) {
                throw Kind.SHAPE.error(
                        "dim %d of the operand of shape %s has size %d elsewhere", axis, term.value.shape(), known);
            }
            sizes.put(term.labels.get(axis), size == 1 ? known : size);
        }
    }

    /** A label that stands twice takes a diagonal. */
    private Term withoutRepeats(Term term) {
        for (int second = 0; second < term.labels.size(); second++) {
            Integer label = term.labels.get(second);
            int first = term.labels.indexOf(label);
            if (first < second) {
                if (term.value.shape().size(first) != term.value.shape().size(second)) {
                    throw Kind.SHAPE.error(
                            "dims %d and %d of shape %s have one label, but not one size",
                            first, second, term.value.shape());
                }
                List<Integer> others = labelsAt(term, Axes.except(term.labels.size(), first, second));
                return withoutRepeats(
                        new Term(call.via("diagonal", term.value, 0, first, second), joined(others, List.of(label))));
            }
        }
        return term;
    }

    private Term withoutBroadcasts(Term term) {
        return without(
                term,
                term.value,
                axesWhere(term, axis -> term.value.shape().size(axis) != size(term.labels.get(axis))));
    }

    /** Takes, again and again, the pair whose product costs least. */
    private Node contract() {
        for (int i = 0; i < terms.size(); i++) {
            terms.set(i, summed(terms.get(i), needed(i, i)));
        }
        while (terms.size() > 1) {
            int[] pair = IntStream.range(0, terms.size())
                    .boxed()
                    .flatMap(second -> IntStream.range(0, second).mapToObj(first -> new int[] {first, second}))
                    .min(Comparator.comparingDouble(this::cost))
                    .orElseThrow();
            terms.set(pair[0], product(terms.get(pair[0]), terms.get(pair[1]), needed(pair[0], pair[1])));
            terms.remove(pair[1]);
        }
        return arranged(terms.get(0), result);
    }

    private double cost(int[] pair) {
        return joined(terms.get(pair[0]).labels, terms.get(pair[1]).labels).stream()
                .mapToDouble(this::size)
                .reduce(1, (a, b) -> a * b);
    }

    /** Returns the labels that the result and all terms but two have. */
    private Set<Integer> needed(int first, int second) {
        Set<Integer> labels = new HashSet<>(result);
        Arrays.stream(Axes.except(terms.size(), first, second))
                .forEach(other -> labels.addAll(terms.get(other).labels));
        return labels;
    }

    private Term summed(Term term, Set<Integer> needed) {
        int[] axes = axesWhere(term, axis -> !needed.contains(term.labels.get(axis)));
        return axes.length == 0
                ? term
                : without(term, engine.reduce(Reduction.SUM, term.value, axes).to(term.value.dtype()), axes);
    }

    private Term product(Term left, Term right, Set<Integer> needed) {
        List<Integer> rows = left.labels.stream()
                .filter(label -> !right.labels.contains(label))
                .toList();
        List<Integer> columns = right.labels.stream()
                .filter(label -> !left.labels.contains(label))
                .toList();
        List<Integer> batch = left.labels.stream()
                .filter(label -> !rows.contains(label) && needed.contains(label))
                .toList();
        List<Integer> inner =
                left.labels.stream().filter(label -> !needed.contains(label)).toList();
        if (inner.isEmpty() || (rows.isEmpty() && columns.isEmpty())) {
            List<Integer> all = joined(left.labels, right.labels);
            return summed(new Term(arranged(left, all).times(arranged(right, all)), all), needed);
        }
        List<Integer> labels = joined(joined(batch, rows), columns);
        Node product = engine.matmul(matrices(left, batch, rows, inner), matrices(right, batch, inner, columns));
        return new Term(Axes.reshape(engine, product, shape(labels)), labels);
    }

    private Node matrices(Term term, List<Integer> batch, List<Integer> rows, List<Integer> columns) {
        return Axes.reshape(
                engine,
                arranged(term, joined(joined(batch, rows), columns)),
                shape(batch).append(shape(rows).count(), shape(columns).count()));
    }

    /** Returns a term's value with its axes in an order, and with size 1 for the labels that it lacks. */
    private Node arranged(Term term, List<Integer> order) {
        Node permuted = Axes.permute(
                engine,
                term.value,
                order.stream()
                        .mapToInt(term.labels::indexOf)
                        .filter(axis -> axis >= 0)
                        .toArray());
        return Axes.reshape(
                engine,
                permuted,
                Shape.of(order.stream()
                        .mapToLong(label -> term.labels.contains(label) ? size(label) : 1)
                        .toArray()));
    }

    private Term without(Term term, Node value, int[] axes) {
        return new Term(Axes.squeeze(engine, value, axes), labelsAt(term, Axes.except(value.rank(), axes)));
    }

    private long size(int label) {
        return sizes.getOrDefault(label, 1L);
    }

    private Shape shape(List<Integer> labels) {
        return Shape.of(labels.stream().mapToLong(this::size).toArray());
    }

    private static int[] axesWhere(Term term, IntPredicate chosen) {
        return IntStream.range(0, term.labels.size()).filter(chosen).toArray();
    }

    private static List<Integer> labelsAt(Term term, int[] axes) {
        return Arrays.stream(axes).mapToObj(term.labels::get).toList();
    }

    private static List<Integer> joined(List<Integer> first, List<Integer> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
