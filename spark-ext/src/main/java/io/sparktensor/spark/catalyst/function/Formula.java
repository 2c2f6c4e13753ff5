package io.sparktensor.spark.catalyst.function;

import io.sparktensor.local.LocalEngine;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/**
 * One call of an operator, or several that are fused, of which the last gives the result. All are lenient, or none is.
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

    /** Tells whether some step multiplies a tensor of the row with one that is the same in all rows. */
    public boolean multipliesByConstant(boolean[] constant) {
        boolean[] constantSteps = new boolean[steps.size()];
        for (int at = 0; at < constantSteps.length; at++) {
            Step step = steps.get(at);
            long constants = step.origins().stream()
                    .filter(origin -> (origin.isStep() ? constantSteps : constant)[origin.index()])
                    .count();
            constantSteps[at] = constants == step.origins().size();
            if (step.call().operatorName().equals("matmul") && constants == 1) {
                return true;
            }
        }
        return false;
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

    @Override
    public String describe(List<String> values) {
        List<String> calls = new ArrayList<>();
        for (Step step : steps) {
            List<String> arguments = step.origins().stream()
                    .map(origin -> (origin.isStep() ? calls : values).get(origin.index()))
                    .toList();
            calls.add(Argument.describe(step.call().name(), step.call().arguments(), arguments));
        }
        String root = calls.get(calls.size() - 1);
        return isFused() ? name() + "(" + root + ")" : root;
    }

    @Override
    public Body newBody(boolean[] constant) {
        return new FormulaBody(this, constant, LocalEngine.cpu());
    }
}
