package io.sparktensor.spark.catalyst;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts a {@link TensorBatchExec} under a projection or a filter for each of its calls that runs in batches. */
public final class PlanTensorBatches extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
        return plan.exists(PlanTensorBatches::asksForCurrentFile) ? plan : rewrite(plan);
    }

    /** These answer for the row that was read last, which in a batch is not the current one. */
    private static boolean asksForCurrentFile(SparkPlan node) {
        return node.expressions()
                .exists(expression -> expression.exists(part -> part instanceof InputFileName
                        || part instanceof InputFileBlockStart
                        || part instanceof InputFileBlockLength));
    }

    private static SparkPlan rewrite(SparkPlan plan) {
        SparkPlan node = plan.mapChildren(PlanTensorBatches::rewrite);
        if (!(node instanceof ProjectExec || node instanceof FilterExec)
                || !node.expressions().exists(Batching::concerns)) {
            return node;
        }
        Batches batches = new Batches(node.children().head());
        if (node instanceof ProjectExec) {
            SparkPlan projection = node.mapExpressions(batches::replace);
            return projection.mapChildren(unused -> batches.top);
        }
        batches.filter(((FilterExec) node).condition());
        if (batches.count == 0) {
            return node;
        }
        SparkPlan projection = new ProjectExec(Batching.extended(node.output(), List.of()), batches.top);
        projection.copyTagsFrom(node);
        return projection;
    }

    /** The operators that are piled on a node's input. */
    private static final class Batches {
        private final Map<Expression, Attribute> results = new HashMap<>();
        SparkPlan top;
        int count;

        Batches(SparkPlan input) {
            top = input;
        }

        Expression replace(Expression expression) {
            return Batching.replace(expression, this::resultOf);
        }

        /** A later conjunct must see only the rows that the earlier ones keep. */
        void filter(Expression condition) {
            if (condition instanceof And both && Batching.concerns(condition)) {
                filter(both.left());
                filter(both.right());
            } else {
                Expression rest = replace(condition);
                top = new FilterExec(rest, top);
            }
        }

        private Attribute resultOf(Expression call) {
            Attribute known = results.get(call.canonicalized());
            if (known != null && call.deterministic()) {
                return known;
            }
            List<Alias> computed = new ArrayList<>();
            Expression onColumns = call.mapChildren(argument -> column(replace(argument), computed));
            if (!computed.isEmpty() || top instanceof TensorBatchExec) {
                top = new ProjectExec(Batching.extended(top.output(), computed), top);
            }
            Attribute result = Batching.alias(call, "tensor").toAttribute();
            top = new TensorBatchExec(onColumns, result, Batching.settings(), top);
            results.put(call.canonicalized(), result);
            count++;
            return result;
        }

        private static Expression column(Expression argument, List<Alias> computed) {
            if (argument instanceof Attribute || Knowledge.isInvariant(argument)) {
                return argument;
            }
            Alias alias = Batching.alias(argument, "argument");
            computed.add(alias);
            return alias.toAttribute();
        }
    }
}
