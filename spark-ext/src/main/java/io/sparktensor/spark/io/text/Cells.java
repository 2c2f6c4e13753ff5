package io.sparktensor.spark.io.text;

import io.sparktensor.format.NumberText;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells what a cell of a text table holds. */
final class Cells {
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "\\n");
    private static final Pattern GROUPED =
            Pattern.compile("[+-]?\\d{1,3}(?:[.,' \u00A0\u202F]\\d{3}){1,12}(?:[.,]\\d*)?");

    /** A list as Python, NumPy, PyTorch, JSON and PostgreSQL print it. */
    private static final Pattern LIST =
            Pattern.compile("(?s)(?:array\\(|tensor\\()\\[(.*)][^\\]]*\\)|\\[(.*)]|\\{(.*)}|\\((.*,.*)\\)");

    private static final Pattern BETWEEN_ELEMENTS = Pattern.compile("\\s*+,\\s*+|\\s++");
    private static final Pattern NUMPY_SCALAR = Pattern.compile("np\\.\\w++\\(([^()]*+)\\)");

    private final NumberText number = new NumberText();

    static boolean isMissing(String cell) {
        return cell.length() <= 4 && MISSING.contains(cell.strip().toLowerCase(Locale.ROOT));
    }

    static boolean isBool(String cell) {
        return cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false");
    }

    /** Tells whether a cell could be a number with separators between thousands. */
    static boolean isGrouped(String cell) {
        return GROUPED.matcher(cell).matches();
    }

    /** Returns the elements of a list, with or without brackets. */
    static String[] elements(String cell) {
        Matcher list = LIST.matcher(cell);
        String inside = cell;
        for (int group = list.matches() ? list.groupCount() : 0; group > 0; group--) {
            inside = Objects.requireNonNullElse(list.group(group), inside);
        }
        inside = NUMPY_SCALAR.matcher(inside).replaceAll("$1").strip();
        return inside.isEmpty() ? new String[0] : BETWEEN_ELEMENTS.split(inside, -1);
    }

    /** Tells whether a cell is meant as a number or bool under any decimal mark, or as a list of numbers. */
    boolean isValue(String cell) {
        return number.parse(cell.strip()) || isBool(cell) || isGrouped(cell) || isList(cell);
    }

    boolean isText(String cell) {
        return !isValue(cell) && !isMissing(cell);
    }

    boolean isList(String cell) {
        return LIST.matcher(cell).matches()
                && Arrays.stream(elements(cell)).limit(1).anyMatch(number::parse);
    }

    /** Tells whether a cell is several numbers without brackets, which may as well be text. */
    boolean isBareList(String cell) {
        return isText(cell)
                && elements(cell).length > 2
                && Arrays.stream(elements(cell)).allMatch(number::parse);
    }
}
