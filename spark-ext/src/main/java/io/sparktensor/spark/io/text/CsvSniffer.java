package io.sparktensor.spark.io.text;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.ReadOptions;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells a table's titles, header and rows apart. Where two readings are possible, it names the option that decides. */
final class CsvSniffer {
    private static final int SAMPLE_RECORDS = 100;
    private static final int SAMPLE_BYTES = 1 << 18;
    private static final int FEWEST_RECORDS = 4;

    private final SourceFile file;
    private final ReadOptions options;
    private final char delimiter;
    private final Cells cells;
    private final List<Line> sample;
    private final boolean[] numeric;

    /** A record, whether a skipped line stands between it and the one before, and the comments and empty rows so far. */
    private record Line(List<String> cells, long number, long start, boolean detached, long leftOut) {
        String cell(int column) {
            return column < cells.size() ? cells.get(column) : "";
        }

        long filled() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }

        /** Returns the number of cells without the empty ones at the end. */
        int used() {
            int used = cells.size();
            while (used > 1 && cells.get(used - 1).isEmpty()) {
                used--;
            }
            return used;
        }
    }

    private CsvSniffer(SourceFile file, ReadOptions options) throws IOException {
        this.file = file;
        this.options = options;
        long start;
        long skipped;
        List<String> first = new ArrayList<>();
        try (TextLines lines = new TextLines(TextRange.from(file, 0))) {
            while (lines.count() < options.skipLines && lines.next() != null) {}
            start = lines.position();
            skipped = lines.count();
            for (String line = lines.next();
                    line != null;
                    line = wantsMore(first, lines.position() - start) ? lines.next() : null) {
                if (!line.isBlank() && !Cells.isComment(line)) {
                    first.add(line);
                }
            }
        }
        delimiter = options.delimiter != null ? options.delimiter : Delimiters.choose(first);
        cells = new Cells(delimiter);
        sample = sample(start, skipped);
        numeric = numericColumns();
    }

    static CsvLayout layoutOf(SourceFile file, ReadOptions options) {
        return file.guarded(() -> {
            try {
                return new CsvSniffer(file, options).layout();
            } catch (LineFault fault) {
                throw fault.after(file, 0);
            }
        });
    }

    private static boolean wantsMore(List<?> records, long bytes) {
        return records.size() < FEWEST_RECORDS || (records.size() < SAMPLE_RECORDS && bytes < SAMPLE_BYTES);
    }

    private List<Line> sample(long start, long skipped) throws IOException {
        List<Line> lines = new ArrayList<>();
        try (CsvRecords records = new CsvRecords(TextRange.from(file, start), delimiter)) {
            long previous = 0;
            for (String[] record = records.next();
                    record != null;
                    record = wantsMore(lines, records.start() - start) ? records.next() : null) {
                lines.add(new Line(
                        List.of(record),
                        skipped + records.line(),
                        records.start(),
                        records.line() > previous + 1,
                        records.comments() + records.emptyRows()));
                previous = records.lineCount();
            }
        } catch (LineFault fault) {
            throw fault.after(file, skipped);
        }
        return lines;
    }

    /** Judges by the lines that have some number, and the most usual width among those. */
    private boolean[] numericColumns() {
        Map<Integer, List<Line>> byWidth = sample.stream()
                .filter(line -> line.cells().stream().anyMatch(cells::isValue))
                .collect(Collectors.groupingBy(line -> line.cells().size(), LinkedHashMap::new, Collectors.toList()));
        List<Line> rows = byWidth.values().stream()
                .max(Comparator.<List<Line>>comparingInt(List::size)
                        .thenComparingLong(
                                lines -> lines.stream().filter(this::hasNoText).count()))
                .orElse(List.of());
        boolean[] found = new boolean[rows.isEmpty() ? 0 : rows.get(0).cells().size()];
        for (int column = 0; column < found.length; column++) {
            int index = column;
            long values =
                    rows.stream().filter(row -> cells.isValue(row.cell(index))).count();
            found[column] = values > 0
                    && values
                            >= rows.stream()
                                    .filter(row -> isText(row.cell(index)))
                                    .count();
        }
        return found;
    }

    private CsvLayout layout() {
        int header = Boolean.FALSE.equals(options.header) ? -1 : findHeader();
        int titles = header >= 0 ? header : Boolean.FALSE.equals(options.header) ? 0 : countTitles();
        List<Line> rows = sample.subList(Math.max(header + 1, titles), sample.size());
        List<String> names = header < 0 ? List.of() : names(sample.get(header));
        if (header < 0 && options.header == null) {
            requireNoNumberedHeader(rows);
        }
        int width = header >= 0
                ? names.size()
                : rows.isEmpty() ? 0 : rows.get(0).cells().size();
        int used = Math.max(rows.stream().mapToInt(Line::used).max().orElse(0), new Line(names, 0, 0, false, 0).used());
        width = Math.min(width, used);
        List<Integer> numbers = IntStream.range(0, Math.min(width, numeric.length))
                .filter(column -> numeric[column])
                .boxed()
                .toList();
        Set<Integer> bools = numbers.stream()
                .filter(column -> rows.stream()
                        .map(row -> row.cell(column))
                        .filter(cells::isValue)
                        .findFirst()
                        .filter(Cells::isBool)
                        .isPresent())
                .collect(Collectors.toUnmodifiableSet());
        return new CsvLayout(
                file,
                delimiter,
                List.copyOf(names.subList(0, Math.min(width, names.size()))),
                width,
                sample.isEmpty() ? 0 : sample.get(titles).number(),
                rows.isEmpty() ? -1 : rows.get(0).start(),
                rows.isEmpty() ? 0 : rows.get(0).number() - 1,
                numbers,
                bools,
                notes(titles, header));
    }

    private List<String> notes(int titles, int header) {
        List<String> notes = new ArrayList<>();
        if (titles > 0) {
            notes.add(file.label() + ": skipped " + (titles == 1 ? "line " : titles + " lines from line ")
                    + sample.get(0).number() + " as a title: "
                    + ColumnChoice.quoted(
                            String.join(String.valueOf(delimiter), sample.get(0).cells())));
        }
        if (header >= 0 && header + 1 < sample.size()) {
            long skipped = sample.get(header + 1).leftOut() - sample.get(header).leftOut();
            if (skipped > 0) {
                notes.add(file.label()
                        + ": lines right below the header that start with # or have only empty cells were skipped: "
                        + skipped);
            }
        }
        return notes;
    }

    /** Returns the last line before the first sound row that has a name for each column, or -1. */
    private int findHeader() {
        if (numeric.length == 0) {
            return sample.isEmpty() || hasNoText(sample.get(0)) ? -1 : 0;
        }
        int firstRow = firstSoundRow();
        int header = firstRow - 1;
        while (header >= 0 && !isHeader(sample.get(header))) {
            header--;
        }
        if (Boolean.TRUE.equals(options.header)) {
            return IntStream.range(0, sample.size())
                    .filter(i -> fitsWidth(sample.get(i)))
                    .findFirst()
                    .orElse(0);
        }
        if (header > 0
                && isHeader(sample.get(header - 1))
                && !sample.get(header).detached()) {
            Line upper = sample.get(header - 1);
            Line lower = sample.get(header);
            if (upper.filled() >= lower.filled()) {
                throw Kind.FILE.error(
                        "line %d has text such as %s where numbers belong, and line %d also looks like the header; if the"
                                + " header is line %1$d, use --skip-lines %d, and else correct it or put # before it",
                        lower.number(),
                        ColumnChoice.quoted(lower.cell(lower.used() - 1)),
                        upper.number(),
                        lower.number() - 1);
            }
        }
        return header;
    }

    /** Without a header, a title is text that cannot be a row: it has no number, or stands apart. */
    private int countTitles() {
        int firstRow = firstSoundRow();
        int titles = 0;
        for (int index = 0; index < Math.min(firstRow, sample.size() - 1); index++) {
            Line line = sample.get(index);
            Line next = sample.get(index + 1);
            boolean wordsOnly = !hasNoText(line) && line.cells().stream().noneMatch(cells::isValue);
            if (next.detached() && !hasNoText(line) && !fitsWidth(line)) {
                titles = index + 1;
            } else if (wordsOnly
                    && titles == index
                    && line.cells().stream().noneMatch(cell -> !cell.isEmpty() && Cells.isMissing(cell))) {
                if (index + 1 == firstRow) {
                    requireNoShortHeader(line, next);
                }
                titles++;
            }
        }
        return titles;
    }

    private void requireNoShortHeader(Line line, Line row) {
        boolean decimalCommas = delimiter == ','
                && numeric.length == 2
                && row.cell(1).matches("\\d+")
                && !row.cell(0).contains(".");
        if ((line.filled() > 1 && delimiter != ' ')
                || (decimalCommas && line.cells().size() == 1)) {
            throw Kind.FILE.error(
                    "line %d has %d cells, but line %d above it has %d; if that is a title, use --skip-lines %3$d%s",
                    row.number(),
                    row.cells().size(),
                    line.number(),
                    line.used(),
                    decimalCommas ? ", and if the commas are decimal marks, --delimiter ';'" : "");
        }
    }

    /** pandas names columns 0, 1, 2 and so on, and people name them by years. */
    private void requireNoNumberedHeader(List<Line> rows) {
        if (rows.size() < 3) {
            return;
        }
        Line first = rows.get(0);
        int[] columns = IntStream.range(0, first.cells().size())
                .filter(column -> cells.isValue(first.cell(column)))
                .toArray();
        List<List<String>> numbers = rows.stream()
                .map(row -> IntStream.of(columns).mapToObj(row::cell).toList())
                .toList();
        if (!counts(numbers.get(0)) || (columns.length < 2 && !numbers.get(0).equals(List.of("0")))) {
            return;
        }
        boolean fractions = numbers.stream().skip(1).flatMap(List::stream).noneMatch(cell -> cell.matches("[+-]?\\d+"));
        if (fractions || (!hasNoText(first) && numbers.stream().skip(1).noneMatch(CsvSniffer::counts))) {
            throw Kind.FILE.error(
                    "line %d counts from %s, unlike the rows below it, and so may name the columns; say which it is"
                            + " with --header or --no-header",
                    first.number(), numbers.get(0).get(0));
        }
    }

    /** Tells whether cells are whole numbers that rise by one. */
    private static boolean counts(List<String> numbers) {
        return numbers.stream().allMatch(cell -> cell.matches("\\d{1,9}"))
                && IntStream.range(0, numbers.size())
                        .allMatch(i -> Integer.parseInt(numbers.get(i)) == Integer.parseInt(numbers.get(0)) + i);
    }

    private int firstSoundRow() {
        int index = 0;
        while (index < sample.size() && !isSoundRow(sample.get(index))) {
            index++;
        }
        return index;
    }

    private boolean isSoundRow(Line line) {
        return !isIndexedHeader(line)
                && line.cells().size() == numeric.length
                && numberCells(line).noneMatch(this::isText)
                && numberCells(line).anyMatch(cells::isValue);
    }

    private boolean isHeader(Line line) {
        return isIndexedHeader(line)
                || (fitsWidth(line)
                        && numberCells(line).noneMatch(cells::isValue)
                        && numberCells(line).anyMatch(this::isText));
    }

    /** pandas writes ",0,1,2" above rows that start with their label. */
    private boolean isIndexedHeader(Line line) {
        List<String> all = line.cells();
        return line.number() == sample.get(0).number()
                && all.size() > 1
                && all.get(0).isEmpty()
                && all.subList(1, all.size()).equals(ColumnChoice.numbered(all.size() - 1));
    }

    private boolean fitsWidth(Line line) {
        int lastNumber = IntStream.range(0, numeric.length)
                .filter(column -> numeric[column])
                .max()
                .orElse(0);
        boolean fits =
                line.cells().size() == numeric.length || (line.used() > lastNumber && line.used() <= numeric.length);
        return (fits && (2 * line.filled() > lastNumber + 1 || line.used() > lastNumber)) || lacksLabelName(line);
    }

    /** R leaves out the name of its column of row labels, which are 1, 2, 3 unless they are text. */
    private boolean lacksLabelName(Line line) {
        int index = sample.indexOf(line);
        return line.cells().size() > 1
                && line.cells().size() == numeric.length - 1
                && index + 1 < sample.size()
                && (!numeric[0] || (line.cells().stream().allMatch(this::isText) && areNumberedFrom(index + 1)))
                && !sample.get(index + 1).detached();
    }

    private boolean areNumberedFrom(int index) {
        return IntStream.range(index, sample.size())
                .allMatch(row -> sample.get(row).cell(0).equals(Integer.toString(row - index + 1)));
    }

    private List<String> names(Line header) {
        Stream<String> label = lacksLabelName(header) ? Stream.of("") : Stream.empty();
        return Stream.concat(label, header.cells().stream().map(SpreadsheetText::unguarded))
                .toList();
    }

    private Stream<String> numberCells(Line line) {
        return IntStream.range(0, numeric.length)
                .filter(column -> numeric[column])
                .mapToObj(line::cell);
    }

    private boolean hasNoText(Line line) {
        return line.cells().stream().noneMatch(this::isText);
    }

    private boolean isText(String cell) {
        return !cells.isValue(cell) && !Cells.isMissing(cell);
    }
}
