package io.sparktensor.spark.catalyst;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Joins nested calls of operators into one expression, which {@code EXPLAIN} shows as {@code tensor_fused(...)}. Inner
 * results then never become SQL values, and elementwise chains run in one pass.
 */
public final class FuseTensorCalls extends Rule<LogicalPlan> {
    private final Predicate<LogicalPlan> applies;

    private FuseTensorCalls(Predicate<LogicalPlan> applies) {
        this.applies = applies;
    }

    /**
     * A fused call reads each column once. Without that, a filter that Spark pushes through many projections doubles at
     * each one that reads a column twice.
     */
    static FuseTensorCalls beforeOptimizer() {
        return new FuseTensorCalls(node -> node instanceof Project
                && !SQLConf.get()
                        .optimizerExcludedRules()
                        .exists(rules -> rules.contains(FuseTensorCalls.class.getName())));
    }

    /** Joins what has met since, when projections were collapsed. */
    static FuseTensorCalls inOptimizer() {
        return new FuseTensorCalls(node -> true);
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        LogicalPlan node = plan.mapChildren(this::apply);
        if (!applies.test(node)) {
            return node;
        }
        Chains chains = new Chains();
        Seqs.list(node.expressions()).forEach(expression -> chains.survey(expression, null));
        return chains.roots.isEmpty() ? node : node.mapExpressions(chains::rewrite);
    }

    /** The chains of calls in the expressions of one node of a plan. */
    private static final class Chains {
        /** For each call, the outermost calls of the chains that it occurs in. */
        final Map<Expression, Set<Expression>> roots = new HashMap<>();

        void survey(Expression expression, @Nullable Expression outerRoot) {
            List<Expression> children = Seqs.list(expression.children());
            if (!FormulaBuilder.isCall(expression)) {
                children.forEach(child -> survey(child, null));
                return;
            }
            Expression root = outerRoot == null ? expression.canonicalized() : outerRoot;
            roots.computeIfAbsent(expression.canonicalized(), unused -> new HashSet<>())
                    .add(root);
            boolean[] joinable = FormulaBuilder.joinable(expression);
            for (int i = 0; i < joinable.length; i++) {
                survey(children.get(i), joinable[i] ? root : null);
            }
        }

        Expression rewrite(Expression expression) {
            if (!FormulaBuilder.isCall(expression)) {
                return expression.mapChildren(this::rewrite);
            }
            FormulaBuilder builder = new FormulaBuilder(this::belongsTo);
            builder.add(expression);
            return builder.build(this::rewrite);
        }

        /** A call that other chains use too stays apart: Spark computes it once, and may be grouping by it. */
        boolean belongsTo(Expression inner, Expression outer) {
            return Objects.equals(roots.get(inner.canonicalized()), roots.get(outer.canonicalized()));
        }
    }
}
