package io.sparktensor.spark.io.text;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.NumberText;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits lines at one delimiter, where a space stands for any run of spaces and tabs, and tells what a cell holds. */
final class Cells {
    static final int MAX_COLUMNS = 1 << 20;

    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "\\n");
    private static final Pattern SPREADSHEET_ERROR = Pattern.compile("#(N/A|DIV/0!|VALUE!|REF!|NAME\\?|NUM!|NULL!)");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("[ \t]#");
    private static final Pattern GROUPED =
            Pattern.compile("[+-]?\\d{1,3}(?:[.,' \u00A0\u202F]\\d{3}){1,12}(?:[.,]\\d*)?");

    private final char delimiter;
    private final CsvParser parser;
    private final NumberText number = new NumberText();

    Cells(char delimiter) {
        this.delimiter = delimiter;
        CsvParserSettings settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(delimiter);
        settings.getFormat().setLineSeparator("\n");
        settings.setCommentProcessingEnabled(false);
        settings.setMaxColumns(MAX_COLUMNS);
        settings.setMaxCharsPerColumn(-1);
        settings.setNullValue(delimiter == ' ' ? null : "");
        settings.setEmptyValue("");
        settings.trimQuotedValues(true);
        settings.setReadInputOnSeparateThread(false);
        parser = new CsvParser(settings);
    }

    /** A spreadsheet's error value also starts with #, and its row must not vanish. */
    static boolean isComment(String line) {
        String text = line.stripLeading();
        return text.startsWith("#") && !SPREADSHEET_ERROR.matcher(text).lookingAt();
    }

    static boolean isMissing(String cell) {
        return cell.length() <= 4 && MISSING.contains(cell.toLowerCase(Locale.ROOT));
    }

    static boolean isBool(String cell) {
        return cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false");
    }

    /** Tells whether a cell could be a number with separators between thousands. */
    static boolean isGrouped(String cell) {
        return GROUPED.matcher(cell).matches();
    }

    /** Tells whether a cell is meant as a number or bool, under any decimal mark. */
    boolean isValue(String cell) {
        return number.parse(cell) || isBool(cell) || isGrouped(cell);
    }

    String[] split(String line, long lineNumber) {
        Matcher comment = line.indexOf('#') < 0 ? null : TRAILING_COMMENT.matcher(line);
        if (comment != null && comment.find()) {
            // Only after numbers alone, for text may contain the sign.
            String[] before = parse(line.substring(0, comment.start() + 1), lineNumber);
            if (Arrays.stream(before).allMatch(this::isValue)) {
                return before;
            }
        }
        return parse(line, lineNumber);
    }

    /** Tells whether a line ends inside quotes, so that its last cell goes on in the next line. */
    boolean endsInQuotes(String line, boolean startsInQuotes) {
        if (line.indexOf('"') < 0) {
            return startsInQuotes;
        }
        boolean inside = startsInQuotes;
        boolean mayOpen = true;
        for (int i = 0; i < line.length(); i++) {
            char character = line.charAt(i);
            if (character == '"' && (inside || mayOpen)) {
                inside = !inside;
                mayOpen = true;
            } else if (!inside) {
                boolean blank = character == ' ' || character == '\t';
                mayOpen = character == delimiter || (blank && (mayOpen || delimiter == ' '));
            }
        }
        return inside;
    }

    private String[] parse(String line, long lineNumber) {
        try {
            String[] cells =
                    parser.parseLine(delimiter == ' ' ? line.replace('\t', ' ').strip() : line);
            return cells == null
                    ? new String[0]
                    : delimiter == ' '
                            ? Arrays.stream(cells).filter(Objects::nonNull).toArray(String[]::new)
                            : cells;
        } catch (TextParsingException e) {
            throw new LineFault(Kind.LIMIT, lineNumber, " is past the limit of " + MAX_COLUMNS + " cells");
        }
    }
}
