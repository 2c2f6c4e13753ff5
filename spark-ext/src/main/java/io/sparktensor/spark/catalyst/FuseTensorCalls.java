package io.sparktensor.spark.catalyst;

import io.sparktensor.spark.catalyst.function.Argument;
import io.sparktensor.spark.catalyst.function.BoundCall;
import io.sparktensor.spark.catalyst.function.Formula;
import io.sparktensor.spark.catalyst.function.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Joins nested calls of operators into one expression, which {@code EXPLAIN} shows as {@code tensor_fused(...)}. Inner
 * results then never become SQL values, and elementwise chains run in one pass.
 */
public final class FuseTensorCalls extends Rule<LogicalPlan> {
    /** A longer chain is cut, which bounds a formula's registers. */
    private static final int MAX_CALLS = 64;

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        LogicalPlan node = plan.mapChildren(this::apply);
        Chains chains = new Chains();
        Seqs.list(node.expressions()).forEach(expression -> chains.survey(expression, null));
        return chains.roots.isEmpty() ? node : node.mapExpressions(chains::rewrite);
    }

    private static Optional<BoundCall> callOf(Expression expression) {
        return expression instanceof TensorExpression call
                        && call.function() instanceof Formula formula
                        && !formula.isFused()
                ? Optional.of(formula.root())
                : Optional.empty();
    }

    /** Among lenient calls a failure is null, which must reach the result: an optional argument would hide it. */
    private static boolean canFuse(BoundCall outer, int index, Expression inner) {
        Argument argument = outer.arguments().get(index);
        return argument.input() instanceof Input.One
                && (argument.required() || !outer.lenient())
                && callOf(inner)
                        .filter(call -> call.lenient() == outer.lenient()
                                && Formula.of(call).result().isPresent())
                        .isPresent();
    }

    /** The chains of calls in the expressions of one node of a plan. */
    private static final class Chains {
        /** For each call, the outermost calls of the chains that it occurs in. */
        final Map<Expression, Set<Expression>> roots = new HashMap<>();

        void survey(Expression expression, @Nullable Expression outerRoot) {
            Optional<BoundCall> call = callOf(expression);
            Expression root = call.isPresent() && outerRoot == null ? expression.canonicalized() : outerRoot;
            if (call.isPresent()) {
                roots.computeIfAbsent(expression.canonicalized(), unused -> new HashSet<>())
                        .add(root);
            }
            int index = 0;
            for (Expression child : Seqs.list(expression.children())) {
                survey(child, call.isPresent() && canFuse(call.get(), index++, child) ? root : null);
            }
        }

        Expression rewrite(Expression expression) {
            if (callOf(expression).isEmpty()) {
                return expression.mapChildren(this::rewrite);
            }
            Builder builder = new Builder(this);
            builder.addCall(expression);
            return new TensorExpression(
                    new Formula(List.copyOf(builder.steps)),
                    Seqs.of(builder.values.stream().map(this::rewrite).toList()));
        }

        /** A call that other chains use too stays apart: Spark computes it once, and may be grouping by it. */
        boolean belongsTo(Expression inner, Expression outer) {
            return Objects.equals(roots.get(inner.canonicalized()), roots.get(outer.canonicalized()));
        }
    }

    /** One chain as a formula, in which a repeated value or call occurs once. */
    private static final class Builder {
        final Chains chains;
        final List<Formula.Step> steps = new ArrayList<>();
        final List<Expression> values = new ArrayList<>();
        final List<Input> inputs = new ArrayList<>();
        int calls;

        Builder(Chains chains) {
            this.chains = chains;
        }

        Formula.Origin addCall(Expression expression) {
            calls++;
            BoundCall call = callOf(expression).orElseThrow();
            List<Formula.Origin> origins = new ArrayList<>();
            for (Expression child : Seqs.list(expression.children())) {
                int index = origins.size();
                origins.add(
                        calls < MAX_CALLS && canFuse(call, index, child) && chains.belongsTo(child, expression)
                                ? addCall(child)
                                : addValue(child, call.arguments().get(index).input()));
            }
            Formula.Step step = new Formula.Step(call, List.copyOf(origins));
            if (!steps.contains(step)) {
                steps.add(step);
            }
            return new Formula.Origin(true, steps.indexOf(step));
        }

        Formula.Origin addValue(Expression value, Input input) {
            for (int index = 0; index < values.size(); index++) {
                if (inputs.get(index).equals(input) && values.get(index).semanticEquals(value)) {
                    return new Formula.Origin(false, index);
                }
            }
            values.add(value);
            inputs.add(input);
            return new Formula.Origin(false, values.size() - 1);
        }
    }
}
