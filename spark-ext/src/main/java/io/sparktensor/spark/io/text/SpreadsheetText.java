package io.sparktensor.spark.io.text;

import java.util.regex.Pattern;

/** Keeps text in a CSV file from being run as a formula, by the apostrophe that spreadsheets use for that. */
public final class SpreadsheetText {
    private static final Pattern FORMULA = Pattern.compile("'*\\s*[=+@\\-\t\r]");
    private static final Pattern PLAIN = Pattern.compile("[\\w.]+");

    private SpreadsheetText() {}

    /** Returns a text as one cell. */
    public static String cell(String text) {
        String guarded = FORMULA.matcher(text).lookingAt() ? "'" + text : text;
        return PLAIN.matcher(guarded).matches() ? guarded : '"' + guarded.replace("\"", "\"\"") + '"';
    }

    /** Returns a key as one cell, in quotes if it would else come back as an integer. */
    public static String key(String text) {
        return text.matches("\\d+") ? '"' + text + '"' : cell(text);
    }

    static String unguarded(String cell) {
        return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
    }
}
