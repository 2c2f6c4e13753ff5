package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.local.Backends;
import io.sparktensor.spark.catalyst.function.Formula;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.collection.immutable.Seq;

/** Which calls run once for a batch of rows: all on a GPU, and on the CPU the products with a constant matrix. */
final class Batching {
    static final String MODE = "spark.tensor.columnBatches";

    private Batching() {}

    static Settings settings() {
        return Settings.of(SQLConf.get()::getConfString);
    }

    /** Tells whether an expression holds a call that {@link #replace} replaces. */
    static boolean concerns(Expression expression) {
        return isBatched(expression) || usuallyEvaluated(expression).stream().anyMatch(Batching::concerns);
    }

    /** Replaces such calls. One in a branch stays, because few rows may take it, and so does one in a lambda. */
    static Expression replace(Expression expression, UnaryOperator<Expression> replacement) {
        if (isBatched(expression)) {
            return replacement.apply(expression);
        }
        Set<Expression> usual = Collections.newSetFromMap(new IdentityHashMap<>());
        usual.addAll(usuallyEvaluated(expression));
        return expression.mapChildren(child -> usual.contains(child) ? replace(child, replacement) : child);
    }

    static Alias alias(Expression value, String name) {
        return new Alias(
                value, name, NamedExpression.newExprId(), Seqs.of(List.of()), Option.empty(), Seqs.of(List.of()));
    }

    /** Returns the list of a projection that keeps its input, and adds to it. */
    static Seq<NamedExpression> extended(Seq<Attribute> input, Collection<Alias> added) {
        List<NamedExpression> all = new ArrayList<>(Seqs.list(input));
        all.addAll(added);
        return Seqs.of(all);
    }

    private static List<Expression> usuallyEvaluated(Expression expression) {
        List<Expression> children = Seqs.list(expression.children());
        if (expression instanceof ConditionalExpression conditional) {
            return Seqs.list(conditional.alwaysEvaluatedInputs());
        }
        if (expression instanceof And || expression instanceof Or) {
            return children.subList(0, 1);
        }
        return expression instanceof LambdaFunction ? List.of() : children;
    }

    private static boolean isBatched(Expression expression) {
        // A batch evaluates arguments for rows that the query may pass over, which would change what the others draw.
        if (!(expression instanceof TensorExpression call
                && call.function() instanceof Formula formula
                && call.deterministic())) {
            return false;
        }
        boolean gpu = !Backends.resolve(settings().backend()).equals("cpu");
        String mode = SQLConf.get().getConfString(MODE, "auto");
        return switch (mode.strip().toLowerCase(Locale.ROOT)) {
            case "auto" -> !Knowledge.isInvariant(call) && (gpu || formula.multipliesByConstant(call.invariants()));
            case "always" -> !Knowledge.isInvariant(call);
            case "never" -> gpu && !Knowledge.isInvariant(call);
            default -> throw Kind.ARGUMENT.error("%s is '%s'; use one of auto, always, never", MODE, mode);
        };
    }
}
