package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import scala.collection.immutable.Seq;

/**
 * Many calls as one function, which clients send for a long chain. A {@code Column} is a tree to Spark, which would
 * write out a shared value for each use, and recurse once for each call.
 *
 * <pre>{@code SELECT spark_tensor_steps('tensor_tanh self=v0;tensor_add self=v0 other=s0', v) FROM t}</pre>
 *
 * <p>An argument is a value after the text ({@code v0}) or an earlier step ({@code s0}). The last step is the result.
 */
public final class StepsFunction {
    public static final String NAME = "spark_tensor_steps";

    private static final Pattern ARGUMENT = Pattern.compile("(\\w+)=([vs])(\\d{1,9})");

    private StepsFunction() {}

    static ExpressionInfo description() {
        return new ExpressionInfo(StepsFunction.class.getName(), NAME);
    }

    static Expression build(Seq<Expression> given) {
        List<Expression> all = new ArrayList<>(Seqs.list(given));
        if (all.isEmpty() || !(all.get(0) instanceof Literal text)) {
            throw SqlErrors.atAnalysis(Kind.ARGUMENT.error("%s: the steps must be a literal", NAME));
        }
        List<Expression> values = all.subList(1, all.size());
        List<Expression> steps = new ArrayList<>();
        try {
            for (String step : String.valueOf(text.value()).split(";", -1)) {
                List<String> words = List.of(step.split(" ", -1));
                steps.add(SqlFunctions.named(words.get(0))
                        .build(Seqs.of(words.stream()
                                .skip(1)
                                .map(word -> argument(word, values, steps))
                                .toList())));
            }
        } catch (TensorException error) {
            throw SqlErrors.atAnalysis(error.at(NAME));
        }
        FormulaBuilder builder = new FormulaBuilder((inner, outer) -> true);
        // In this order each call finds its arguments there, so nothing recurses.
        steps.stream().filter(FormulaBuilder::isCall).forEach(builder::add);
        Expression last = steps.get(steps.size() - 1);
        return FormulaBuilder.isCall(last) ? builder.build(value -> value) : last;
    }

    private static Expression argument(String word, List<Expression> values, List<Expression> steps) {
        Matcher parts = ARGUMENT.matcher(word);
        List<Expression> source = !parts.matches() ? List.of() : parts.group(2).equals("v") ? values : steps;
        if (source.isEmpty() || Integer.parseInt(parts.group(3)) >= source.size()) {
            throw Kind.ARGUMENT.error("'%s' names no value or earlier step", word);
        }
        return new NamedArgumentExpression(parts.group(1), source.get(Integer.parseInt(parts.group(3))));
    }
}
