package io.sparktensor.jobs.formula;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;

/** Spark's expression parser, kept from reading SQL into a formula. */
final class Parser {
    /** Strings and numbers are matched only so that nothing inside them is taken for a word. */
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*'|\"[^\"]*\"|`[^`]*`|(?<number>\\.?\\d[\\w.]*)|(?<word>[A-Za-z_]\\w*)(?<call>\\s*\\()?|-(?=-)");

    private static final Map<String, String> PYTHON_HABITS = new TreeMap<>(Map.of(
            "**", "pow(a, b)",
            "//", "div(a, b, 'floor')",
            "@", "matmul(a, b)",
            "[", "array(0, 1) for a list, and slice(a, dim, start, end) for a range"));

    private Parser() {}

    static Expression parse(String formula, Set<String> inputs) {
        String guarded = TOKEN.matcher(formula).replaceAll(token -> Matcher.quoteReplacement(guard(token, inputs)));
        ParserInterface parser = new CatalystSqlParser(); // only the interface declares its exception
        try {
            return parser.parseExpression(guarded);
        } catch (ParseException | StackOverflowError failure) {
            String place = failure instanceof ParseException known
                    ? known.getMessageParameters().getOrDefault("error", "")
                    : "";
            String advice = PYTHON_HABITS.entrySet().stream()
                    .filter(habit -> formula.contains(habit.getKey()))
                    .map(habit -> "; in place of " + habit.getKey() + " write " + habit.getValue())
                    .findFirst()
                    .orElse("");
            throw new TensorException(
                    Kind.ARGUMENT,
                    "cannot parse '%s'%s%s"
                            .formatted(
                                    StringUtils.abbreviate(formula, 80),
                                    place.isEmpty() ? "" : " at " + place.replace("`", ""),
                                    advice));
        }
    }

    private static String guard(MatchResult token, Set<String> inputs) {
        if (token.group().equals("-")) {
            return "- "; // in a--b, SQL sees a comment
        }
        String number = token.group(1);
        if (number != null) {
            // A decimal literal has no -0.0, and at most 38 digits.
            return number.matches("\\d*\\.\\d*") ? number + "D" : number;
        }
        String word = token.group(2);
        if (word == null) {
            return token.group();
        }
        // In sum(all(a)), SQL sees the quantifier ALL; and an input may be called "end" or "null".
        boolean isName = token.group(3) == null ? inputs.contains(word) : word.equalsIgnoreCase("all");
        return isName ? "`" + word + "`" + Objects.requireNonNullElse(token.group(3), "") : token.group();
    }
}
