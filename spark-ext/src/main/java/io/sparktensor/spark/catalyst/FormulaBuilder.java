package io.sparktensor.spark.catalyst;

import io.sparktensor.spark.catalyst.function.Argument;
import io.sparktensor.spark.catalyst.function.Formula;
import io.sparktensor.spark.catalyst.function.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Joins nested calls, fused or not, into one formula, in which a repeated value or call occurs once. */
final class FormulaBuilder {
    private final BiPredicate<Expression, Expression> joins;
    private final Map<Formula.Step, Integer> steps = new LinkedHashMap<>();
    private final List<Expression> values = new ArrayList<>();
    private final Map<List<Object>, Integer> knownValues = new HashMap<>();
    private final IdentityHashMap<Expression, Formula.Origin> knownCalls = new IdentityHashMap<>();

    /** Takes whether an inner call, where that is possible, should join the outer one. */
    FormulaBuilder(BiPredicate<Expression, Expression> joins) {
        this.joins = joins;
    }

    static boolean isCall(Expression expression) {
        return expression instanceof TensorExpression call && call.function() instanceof Formula;
    }

    /** Tells for each child of a call whether it is a call that can join it. */
    static boolean[] joinable(Expression call) {
        List<Expression> children = Seqs.list(call.children());
        Argument[] readers = formula(call).readers(children.size());
        boolean[] joinable = new boolean[readers.length];
        for (int i = 0; i < joinable.length; i++) {
            joinable[i] = readers[i].input() instanceof Input.One
                    && isCall(children.get(i))
                    && formula(children.get(i)).result().isPresent();
        }
        return joinable;
    }

    /** Adds a call after all that it needs, and returns where its result is. */
    Formula.Origin add(Expression call) {
        Formula.Origin known = knownCalls.get(call);
        if (known != null) {
            return known;
        }
        List<Expression> children = Seqs.list(call.children());
        boolean[] joinable = joinable(call);
        Formula.Origin[] ofValues = new Formula.Origin[children.size()];
        List<Formula.Origin> ofSteps = new ArrayList<>();
        for (Formula.Step step : formula(call).steps()) {
            List<Formula.Origin> origins = new ArrayList<>();
            for (Formula.Origin origin : step.origins()) {
                int index = origin.index();
                if (!origin.isStep() && ofValues[index] == null) {
                    Expression child = children.get(index);
                    ofValues[index] = joinable[index] && joins.test(child, call)
                            ? add(child)
                            : addValue(
                                    child,
                                    step.call().arguments().get(origins.size()).input());
                }
                origins.add(origin.isStep() ? ofSteps.get(index) : ofValues[index]);
            }
            Formula.Step moved = new Formula.Step(step.call(), List.copyOf(origins));
            ofSteps.add(new Formula.Origin(true, steps.computeIfAbsent(moved, unused -> steps.size())));
        }
        Formula.Origin result = ofSteps.get(ofSteps.size() - 1);
        knownCalls.put(call, result);
        return result;
    }

    /** Returns the expression of the call that was added last. */
    Expression build(UnaryOperator<Expression> onValues) {
        return new TensorExpression(
                new Formula(List.copyOf(steps.keySet())),
                Seqs.of(values.stream().map(onValues).toList()));
    }

    private Formula.Origin addValue(Expression value, Input input) {
        int index = value.deterministic()
                ? knownValues.computeIfAbsent(List.of(input, value.canonicalized()), unused -> values.size())
                : values.size();
        if (index == values.size()) {
            values.add(value);
        }
        return new Formula.Origin(false, index);
    }

    private static Formula formula(Expression call) {
        return (Formula) ((TensorExpression) call).function();
    }
}
