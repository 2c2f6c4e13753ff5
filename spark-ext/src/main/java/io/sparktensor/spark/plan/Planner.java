package io.sparktensor.spark.plan;

import io.sparktensor.program.Fusion;
import io.sparktensor.program.Node;
import io.sparktensor.program.Source;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.distributed.ClusterEngine;
import io.sparktensor.spark.distributed.Timing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Turns the plans that one value needs into RDDs, in time that is linear in them and without recursion. Elementwise
 * plans are fused into the passes that read them. Each other primitive is built once, and all its readers share it,
 * also those of later actions. What a job then reads twice, it caches while it runs.
 */
final class Planner {
    /** A chain that is longer than this, and that several passes read, is computed once and not in each. */
    private static final int CHEAP_DEPTH = 16;

    private static final Object SEVERAL_PASSES = new Object();

    private final ClusterEngine engine;

    /** For each plan and call that has no RDD yet, those that it reads. */
    private final Map<Object, List<Object>> inputs = new HashMap<>();

    /** For each plan the pass that would compute it, and how many read it. */
    private final Map<Object, Object> passes = new HashMap<>();

    private final Map<Object, Integer> readers = new HashMap<>();
    private final Map<Plan, Node> fused = new HashMap<>();

    private Planner(ClusterEngine engine) {
        this.engine = engine;
    }

    /** Returns the timing under which a primitive only becomes a {@link Step}. */
    static Timing lazily() {
        return new Timing() {
            @Override
            public List<Node> schedule(
                    ClusterEngine engine, List<Node> operands, List<Promised> results, Supplier<List<Blocks>> build) {
                Step.Call call = new Step.Call(engine, operands, build);
                return IntStream.range(0, results.size())
                        .mapToObj(position -> Node.of(new Step(call, position, results.get(position))))
                        .toList();
            }

            @Override
            public Node planned(ClusterEngine engine, Node value) {
                return new Planner(engine).plan(value);
            }
        };
    }

    private Node plan(Node value) {
        List<Object> order = inputsFirst(value);
        for (int i = order.size() - 1; i >= 0; i--) {
            Object reader = order.get(i);
            Object pass = reader instanceof Plan ? passes.get(reader) : reader;
            for (Object input : Objects.requireNonNull(inputs.get(reader))) {
                passes.merge(input, pass, (one, other) -> one.equals(other) ? one : SEVERAL_PASSES);
                readers.merge(input, 1, Integer::sum);
            }
        }
        for (Object next : order) {
            if (next instanceof Step.Call call) {
                call.build();
            } else if (next instanceof Plan plan) {
                fuse(plan);
            }
        }
        return value.withSources(this::planned);
    }

    private void fuse(Plan plan) {
        Node chain = plan.value().withSources(this::planned);
        boolean shared = SEVERAL_PASSES.equals(passes.get(plan))
                && readers.getOrDefault(plan, 0) > 1
                && !plan.anchors().isEmpty();
        if (chain.depth() > (shared ? CHEAP_DEPTH : Fusion.MAX_DEPTH)) {
            chain = Node.of(plan.settle(engine.blocks(chain, engine.grid(plan.value()))));
        }
        fused.put(plan, chain);
    }

    private Node planned(Source source) {
        if (source instanceof Plan plan) {
            Blocks blocks = plan.settled();
            return blocks != null ? Node.of(blocks) : Objects.requireNonNull(fused.get(plan));
        }
        return Node.of(source instanceof Step step ? step.blocks() : source);
    }

    /** Returns the plans and calls without an RDD that a value needs, each after those that it reads, and then the value. */
    private List<Object> inputsFirst(Node value) {
        List<Object> order = new ArrayList<>();
        Deque<Map.Entry<Object, Iterator<Object>>> path = new ArrayDeque<>(List.of(visit(value)));
        while (!path.isEmpty()) {
            Iterator<Object> rest = path.element().getValue();
            if (!rest.hasNext()) {
                order.add(path.pop().getKey());
            } else {
                Object input = rest.next();
                if (!inputs.containsKey(input)) {
                    path.push(visit(input));
                }
            }
        }
        return order;
    }

    private Map.Entry<Object, Iterator<Object>> visit(Object reader) {
        List<Node> operands = reader instanceof Step.Call call
                ? call.operands()
                : List.of(reader instanceof Plan plan ? plan.value() : (Node) reader);
        List<Object> read = new ArrayList<>();
        for (Node operand : operands) {
            for (Source source : Fusion.of(operand).sources()) {
                if (source instanceof Plan plan && plan.settled() == null) {
                    read.add(plan);
                } else if (source instanceof Step step && !step.call().isBuilt()) {
                    read.add(step.call());
                }
            }
        }
        inputs.put(reader, read);
        return Map.entry(reader, read.iterator());
    }
}
