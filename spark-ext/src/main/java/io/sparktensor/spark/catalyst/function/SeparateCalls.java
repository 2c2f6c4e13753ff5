package io.sparktensor.spark.catalyst.function;

import io.sparktensor.local.LocalEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a fused formula's calls one after another on SQL values, exactly as if they had never been joined. */
final class SeparateCalls implements RowFunction.Body {
    private final Formula formula;
    private final List<Evaluator> calls = new ArrayList<>();

    SeparateCalls(Formula formula, boolean[] constantValues, LocalEngine engine) {
        this.formula = formula;
        for (boolean[] constant : formula.constantArguments(constantValues)) {
            BoundCall call = formula.steps().get(calls.size()).call();
            calls.add(new Evaluator(new FormulaBody(Formula.of(call), constant, engine), call.lenient(), constant));
        }
    }

    @Override
    public @Nullable Object apply(@Nullable Object[] values) {
        @Nullable Object[] results = new Object[calls.size()];
        for (int at = 0; at < results.length; at++) {
            Evaluator call = calls.get(at);
            for (int i = 0; i < call.values.length; i++) {
                Formula.Origin origin = formula.steps().get(at).origins().get(i);
                call.values[i] = (origin.isStep() ? results : values)[origin.index()];
            }
            results[at] = call.evaluate();
            Arrays.fill(call.values, null);
        }
        return results[results.length - 1];
    }
}
