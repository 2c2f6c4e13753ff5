package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.ops.Parameter;
import io.sparktensor.ops.Signature;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One function as SQL knows it.
 *
 * @param example a query that works, with lists and tensors in brackets and {@code %s} for the function's name
 * @param binder checks a call, and returns its expression
 */
record SqlFunction(Signature signature, String summary, String example, Function<Binding, Expression> binder) {
    String name() {
        return signature.name();
    }

    /** Returns what {@code DESCRIBE FUNCTION} shows. */
    ExpressionInfo description() {
        String arguments = signature.parameters().stream()
                .map(parameter -> "      * %s - %s\n".formatted(parameter.name(), describe(parameter)))
                .collect(Collectors.joining("", "\n    Arguments:\n", "  "));
        String query = example.replace("%s", name()).replace("[", "array(").replace("]", ")");
        return new ExpressionInfo(
                TensorExpression.class.getName(),
                null,
                name(),
                signature + " - " + summary,
                arguments,
                "\n    Examples:\n      > " + query + ";\n  ",
                "",
                "",
                "",
                "",
                "");
    }

    /** Returns the expression of a call, whose arguments Spark has resolved. */
    Expression build(Seq<Expression> arguments) {
        try {
            Binding binding = new Binding(signature, Seqs.list(arguments));
            return binder.apply(binding);
        } catch (TensorException error) {
            throw SqlErrors.atAnalysis(error.at(name()));
        }
    }

    /** Returns a binder that gives null for an untyped null in a required place, and otherwise asks another. */
    static Function<Binding, Expression> unlessNull(Function<Binding, Expression> binder) {
        return binding -> binding.isUntypedNull() ? new Literal(null, DataTypes.NullType) : binder.apply(binding);
    }

    static Parameter required(String name, Parameter.Type type) {
        return new Parameter(name, type, true, null, "");
    }

    static Parameter optional(String name, Parameter.Type type, @Nullable Object defaultValue) {
        return new Parameter(name, type, false, defaultValue, "");
    }

    private static String describe(Parameter parameter) {
        if (parameter.equals(ConstantFunctions.BYTES)) {
            return "a binary value";
        }
        return AggregateFunctions.KEYS.contains(parameter)
                ? "a value of any type that can be sorted"
                : parameter.type().description();
    }
}
