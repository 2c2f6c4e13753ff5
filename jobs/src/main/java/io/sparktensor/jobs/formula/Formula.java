package io.sparktensor.jobs.formula;

import io.sparktensor.core.TensorValue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A parsed formula, such as {@code where(a > b, a + b * c, c)}. */
public final class Formula {
    private final Expression expression;

    private Formula(Expression expression) {
        this.expression = expression;
    }

    /** Parses a formula whose inputs have the given names. This needs no Spark session. */
    public static Formula parse(String text, Set<String> inputs) {
        return new Formula(Parser.parse(text, inputs));
    }

    /** Returns the results, with lists opened. One into which no input went may be a local tensor. */
    public List<TensorValue<?>> evaluate(Map<String, ? extends TensorValue<?>> inputs, SparkSession spark) {
        return Values.results(new Evaluation(inputs, spark).value(expression));
    }
}
