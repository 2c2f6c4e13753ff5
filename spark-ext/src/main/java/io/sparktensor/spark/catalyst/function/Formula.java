package io.sparktensor.spark.catalyst.function;

import io.sparktensor.local.LocalEngine;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/**
 * One call of an operator, or several that are fused, of which the last gives the result.
 */
public record Formula(List<Step> steps) implements RowFunction {
    /** Where an argument comes from: the row's value with an index, or the earlier step with that index. */
    public record Origin(boolean isStep, int index) implements Serializable {}

    /** A call, with an origin for each of its arguments. */
    public record Step(BoundCall call, List<Origin> origins) implements Serializable {}

    /** Returns the formula of one call, whose arguments are the row's values in order. */
    public static Formula of(BoundCall call) {
        List<Origin> origins = IntStream.range(0, call.arguments().size())
                .mapToObj(index -> new Origin(false, index))
                .toList();
        return new Formula(List.of(new Step(call, origins)));
    }

    public boolean isFused() {
        return steps.size() > 1;
    }

    /** Returns the call that gives the result. */
    public BoundCall root() {
        return steps.get(steps.size() - 1).call();
    }

    /** Returns, for each value, the first argument that takes it. */
    public Argument[] readers(int values) {
        Argument[] readers = new Argument[values];
        for (Step step : steps) {
            for (int i = 0; i < step.origins().size(); i++) {
                Origin origin = step.origins().get(i);
                if (!origin.isStep() && readers[origin.index()] == null) {
                    readers[origin.index()] = step.call().arguments().get(i);
                }
            }
        }
        return readers;
    }

    /** Tells whether some step multiplies a tensor of the row with one that is the same in all rows. */
    public boolean multipliesByConstant(boolean[] constant) {
        List<boolean[]> arguments = constantArguments(constant);
        return IntStream.range(0, steps.size())
                .anyMatch(at -> steps.get(at).call().operatorName().equals("matmul")
                        && arguments.get(at)[0] != arguments.get(at)[1]);
    }

    /** Returns, for each step, which of its arguments are the same in all rows. */
    List<boolean[]> constantArguments(boolean[] constantValues) {
        List<boolean[]> all = new ArrayList<>();
        boolean[] constantSteps = new boolean[steps.size()];
        for (Step step : steps) {
            boolean[] arguments = new boolean[step.origins().size()];
            boolean every = true;
            for (int i = 0; i < arguments.length; i++) {
                Origin origin = step.origins().get(i);
                arguments[i] = (origin.isStep() ? constantSteps : constantValues)[origin.index()];
                every &= arguments[i];
            }
            constantSteps[all.size()] = every;
            all.add(arguments);
        }
        return all;
    }

    @Override
    public String name() {
        return isFused() ? "tensor_fused" : root().name();
    }

    @Override
    public boolean lenient() {
        return root().lenient();
    }

    @Override
    public DataType dataType() {
        return root().dataType();
    }

    @Override
    public Optional<Encoding> result() {
        return root().result();
    }

    /** What is used more than once gets a name, so that the text grows as the formula does. */
    @Override
    public String describe(List<String> values) {
        Map<Origin, Long> uses = steps.stream()
                .flatMap(step -> step.origins().stream())
                .collect(Collectors.groupingBy(origin -> origin, Collectors.counting()));
        List<String> parts = new ArrayList<>();
        Map<Origin, String> texts = new HashMap<>();
        BiConsumer<Origin, String> define = (origin, text) -> {
            boolean shared = uses.getOrDefault(origin, 0L) > 1 && text.contains("(");
            if (shared) {
                parts.add("$" + (parts.size() + 1) + " = " + text);
            }
            texts.put(origin, shared ? "$" + parts.size() : text);
        };
        for (int index = 0; index < values.size(); index++) {
            define.accept(new Origin(false, index), values.get(index));
        }
        for (int at = 0; at < steps.size(); at++) {
            BoundCall call = steps.get(at).call();
            List<String> arguments =
                    steps.get(at).origins().stream().map(texts::get).toList();
            define.accept(new Origin(true, at), Argument.describe(call.name(), call.arguments(), arguments));
        }
        parts.add(texts.get(new Origin(true, steps.size() - 1)));
        return isFused() || parts.size() > 1 ? "tensor_fused(" + String.join(", ", parts) + ")" : parts.get(0);
    }

    @Override
    public Body newBody(boolean[] constant) {
        return new FormulaBody(this, constant, LocalEngine.cpu());
    }
}
