package io.sparktensor.spark.io.text;

import io.sparktensor.format.NumberText;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Finds a table's delimiter from its first lines: the one under which most of them are numbers. */
final class Delimiters {
    /** A comma comes late, because it may also be a decimal mark; a space, because it also stands in text. */
    private static final String BY_PRECEDENCE = "\t;|, ";

    private Delimiters() {}

    private record Score(char delimiter, long clean, long plausible) {}

    static char choose(List<String> lines) {
        List<Score> scores = BY_PRECEDENCE
                .chars()
                .filter(delimiter -> lines.stream().anyMatch(line -> occurs((char) delimiter, line)))
                .mapToObj(delimiter -> score((char) delimiter, lines))
                .toList();
        NumberText number = new NumberText();
        long lone = lines.stream()
                .filter(line -> number.parse(line.strip()) && number.mark() != ',')
                .count();
        Score cleanest =
                scores.stream().max(Comparator.comparingLong(Score::clean)).orElse(null);
        Score likeliest =
                scores.stream().max(Comparator.comparingLong(Score::plausible)).orElse(null);
        if (cleanest == null || likeliest == null || lone > likeliest.plausible()) {
            return ',';
        }
        return (2 * cleanest.clean() > likeliest.plausible() ? cleanest : likeliest).delimiter();
    }

    private static boolean occurs(char delimiter, String line) {
        return line.indexOf(delimiter) >= 0 || (delimiter == ' ' && line.indexOf('\t') >= 0);
    }

    private static Score score(char delimiter, List<String> lines) {
        Cells cells = new Cells(delimiter);
        long clean = 0;
        long plausible = 0;
        for (String line : lines) {
            String[] record = cells.split(line, 1);
            long values = Arrays.stream(record).filter(cells::isValue).count();
            if (record.length > 1 && values > 0) {
                plausible++;
                clean += values + Arrays.stream(record).filter(Cells::isMissing).count() == record.length ? 1 : 0;
            }
        }
        return new Score(delimiter, clean, plausible);
    }
}
