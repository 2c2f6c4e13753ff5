package io.sparktensor.spark.catalyst;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.UserDefinedType;

/** Puts a {@link ChunkedAggregateExec} in the place of each partial aggregation whose states are bounded by its input. */
public final class ChunkAggregates extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
        SparkPlan node = plan.mapChildren(this::apply);
        if (!(node instanceof ObjectHashAggregateExec spark)
                || spark.groupingExpressions().isEmpty()
                || !spark.groupingExpressions().forall(Attribute.class::isInstance)
                || !spark.aggregateExpressions().exists(call -> call.aggregateFunction() instanceof TensorAggregate)
                || !spark.aggregateExpressions().forall(ChunkAggregates::isBounded)) {
            return node;
        }
        SparkPlan chunked = new ChunkedAggregateExec(
                spark.groupingExpressions(),
                spark.aggregateExpressions(),
                spark.aggregateAttributes(),
                spark.resultExpressions(),
                spark.child());
        chunked.copyTagsFrom(node);
        return chunked;
    }

    private static boolean isBounded(AggregateExpression call) {
        AggregateFunction function = call.aggregateFunction();
        // A computed argument or a sparse vector may be far larger than its row.
        return call.mode().equals(Partial$.MODULE$)
                && (function instanceof DeclarativeAggregate
                        || (function instanceof TensorAggregate
                                && function.children()
                                        .forall(argument -> (argument instanceof Attribute
                                                        && !(argument.dataType() instanceof UserDefinedType))
                                                || (argument instanceof Literal
                                                        && !(argument.dataType() instanceof ArrayType)))));
    }
}
