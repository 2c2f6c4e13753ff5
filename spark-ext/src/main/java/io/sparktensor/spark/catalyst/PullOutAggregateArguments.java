package io.sparktensor.spark.catalyst;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Moves aggregates' arguments into a projection, where {@link PlanTensorBatches} finds their calls. Those of a tensor
 * aggregate always move: it would interpret them, and {@link ChunkAggregates} needs to see their size.
 */
public final class PullOutAggregateArguments extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        LogicalPlan node = plan.mapChildren(this::apply);
        if (!(node instanceof Aggregate aggregate)) {
            return node;
        }
        Map<Expression, Alias> pulled = new LinkedHashMap<>();
        LogicalPlan rewritten = node.mapExpressions(expression -> pull(expression, pulled));
        LogicalPlan input = aggregate.child();
        return pulled.isEmpty()
                ? node
                : rewritten.mapChildren(
                        unused -> new Project(Batching.extended(input.output(), pulled.values()), input));
    }

    private static Expression pull(Expression expression, Map<Expression, Alias> pulled) {
        if (!(expression instanceof AggregateExpression call)) {
            return expression.mapChildren(child -> pull(child, pulled));
        }
        AggregateFunction function = call.aggregateFunction();
        // A projection evaluates an argument for every row, so the aggregate must do that too.
        boolean readsEveryRow = call.filter().isEmpty()
                && (function instanceof TensorAggregate
                        || (function.children().size() == 1 && !(function instanceof First)));
        if (!readsEveryRow) {
            return expression;
        }
        return expression.mapChildren(unused ->
                function.mapChildren(argument -> gains(function, argument) && argument.deterministic()
                        ? pulled.computeIfAbsent(argument.canonicalized(), same -> Batching.alias(argument, "tensor"))
                                .toAttribute()
                        : argument));
    }

    private static boolean gains(AggregateFunction function, Expression argument) {
        return function instanceof TensorAggregate
                ? !(argument instanceof Attribute || argument.foldable())
                : Batching.concerns(argument);
    }
}
