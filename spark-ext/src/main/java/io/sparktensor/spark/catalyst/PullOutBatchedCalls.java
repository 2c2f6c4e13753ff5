package io.sparktensor.spark.catalyst;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Moves the calls that run in batches out of aggregates' arguments, into a projection for {@link PlanTensorBatches}. */
public final class PullOutBatchedCalls extends Rule<LogicalPlan> {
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
        return call.filter().isDefined()
                ? expression
                : Batching.replace(
                        expression,
                        batched -> pulled.computeIfAbsent(
                                        batched.canonicalized(), unused -> Batching.alias(batched, "tensor"))
                                .toAttribute());
    }
}
