package io.sparktensor.spark.catalyst;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ObjectType;

/** Puts a {@link TensorBatchExec} under each projection or filter that has calls which run in batches. */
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
                || node.children().head() instanceof TensorBatchExec) {
            return node;
        }
        Calls calls = new Calls();
        SparkPlan input = node.children().head();
        if (node instanceof ProjectExec) {
            SparkPlan projection = node.mapExpressions(calls::replace);
            return calls.isEmpty() ? node : projection.mapChildren(calls::over);
        }
        // The conditions before the first call spare the batches their rows.
        List<Expression> before = new ArrayList<>();
        List<Expression> after = new ArrayList<>();
        for (Expression condition : conjuncts(((FilterExec) node).condition()).toList()) {
            Expression replaced = calls.replace(condition);
            (calls.isEmpty() ? before : after).add(replaced);
        }
        if (calls.isEmpty()) {
            return node;
        }
        SparkPlan projection = new ProjectExec(
                Batching.extended(node.output(), List.of()), filtered(after, calls.over(filtered(before, input))));
        projection.copyTagsFrom(node);
        return projection;
    }

    private static Stream<Expression> conjuncts(Expression condition) {
        return condition instanceof And both
                ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
                : Stream.of(condition);
    }

    private static SparkPlan filtered(List<Expression> conditions, SparkPlan input) {
        return conditions.stream()
                .reduce(And::new)
                .<SparkPlan>map(all -> new FilterExec(all, input))
                .orElse(input);
    }

    /** The calls of one node that run in batches, each after those in its arguments. */
    private static final class Calls {
        private final Attribute rows = new AttributeReference(
                "batch",
                new ObjectType(BatchedRow.class),
                false,
                Metadata.empty(),
                NamedExpression.newExprId(),
                Seqs.of(List.of()));
        private final Map<Expression, Integer> indices = new HashMap<>();
        private final List<Expression> calls = new ArrayList<>();

        Expression replace(Expression expression) {
            return Batching.replace(expression, this::resultOf);
        }

        boolean isEmpty() {
            return calls.isEmpty();
        }

        SparkPlan over(SparkPlan input) {
            return new TensorBatchExec(Seqs.of(calls), rows, Batching.settings(), input);
        }

        private Expression resultOf(Expression call) {
            Integer index = indices.get(call.canonicalized());
            if (index == null) {
                Expression onResults = call.mapChildren(this::replace);
                index = calls.size();
                calls.add(onResults);
                indices.put(call.canonicalized(), index);
            }
            return new BatchResult(rows, index, call.dataType());
        }
    }
}
