package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
 * A name such as {@code infix_add} is one of the {@link InfixOperators}.
 */
public final class StepsFunction {
    public static final String NAME = "spark_tensor_steps";

    private static final String INFIX = "infix_";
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
                List<Expression> arguments = words.stream()
                        .skip(1)
                        .map(word -> argument(word, values, steps))
                        .toList();
                Expression built = words.get(0).startsWith(INFIX)
                        ? InfixOperators.build(
                                words.get(0).substring(INFIX.length()),
                                arguments.stream()
                                        .map(named -> named.children().head())
                                        .toList())
                        : SqlFunctions.named(words.get(0)).build(Seqs.of(arguments));
                // Its hash is remembered, so that a later step's does not recurse through all before it.
                int unused = built.hashCode();
                steps.add(built);
            }
        } catch (TensorException error) {
            throw SqlErrors.atAnalysis(error.at(NAME));
        }
        IdentityHashMap<Expression, Expression> done = new IdentityHashMap<>();
        values.forEach(value -> done.put(value, value));
        return fused(steps.get(steps.size() - 1), done);
    }

    /** Joins each chain of calls into one formula. The values, and what is fused already, are {@code done}. */
    private static Expression fused(Expression root, IdentityHashMap<Expression, Expression> done) {
        if (!done.containsKey(root)) {
            done.put(
                    root,
                    FormulaBuilder.isCall(root) ? formula(root, done) : root.mapChildren(child -> fused(child, done)));
        }
        return Objects.requireNonNull(done.get(root));
    }

    /** Adds each call after its arguments, so that nothing recurses. */
    private static Expression formula(Expression root, IdentityHashMap<Expression, Expression> done) {
        Set<Expression> added = Collections.newSetFromMap(new IdentityHashMap<>());
        FormulaBuilder builder = new FormulaBuilder((inner, outer) -> added.contains(inner));
        Deque<Expression> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Expression call = pending.element();
            boolean[] joinable = FormulaBuilder.joinable(call);
            Optional<Expression> waiting = IntStream.range(0, joinable.length)
                    .filter(child -> joinable[child])
                    .mapToObj(child -> call.children().apply(child))
                    .filter(child -> !added.contains(child) && !done.containsKey(child))
                    .findFirst();
            if (waiting.isPresent()) {
                pending.push(waiting.get());
            } else {
                builder.add(pending.pop());
                added.add(call);
            }
        }
        return builder.build(value -> fused(value, done));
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
