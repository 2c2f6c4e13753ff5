package io.sparktensor.spark.io.text;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.ReadOptions;
import io.sparktensor.spark.io.files.SourceFile;
import io.sparktensor.spark.io.files.Tasks;
import io.sparktensor.spark.io.rows.Contents;
import io.sparktensor.spark.io.rows.Contents.TableColumn;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.SegmentedRows;
import io.sparktensor.spark.io.text.CsvTally.Sight;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Opens text tables as one matrix: bool if all cells are, else int64 if all are whole numbers, else float64. */
public final class CsvInput {
    private CsvInput() {}

    private record Part(CsvLayout layout, TextRange range) implements Serializable {}

    public static Contents open(SparkSession spark, String label, List<SourceFile> files, ReadOptions options) {
        List<CsvLayout> layouts = Tasks.headers(spark, files, file -> CsvSniffer.layoutOf(file, options)).stream()
                .filter(layout -> layout.dataStart() >= 0)
                .toList();
        if (layouts.isEmpty()) {
            throw Kind.FILE.error(
                    "%s: it %s", label, SourceFile.totalLength(files) == 0 ? "is empty" : "has no rows of numbers");
        }
        CsvLayout first = layouts.get(0);
        layouts.forEach(layout -> requireSameColumns(first, layout));
        CsvRows.Choice choice = first.file().guarded(() -> choose(first, options));
        boolean small = SourceFile.totalLength(files) <= Tasks.SMALL_BYTES;

        List<Part> parts = layouts.stream()
                .flatMap(layout -> TextRange.split(layout.file(), layout.dataStart()).stream()
                        .map(range -> new Part(layout, range)))
                .toList();
        List<CsvTally> tallies = scan(spark, small, parts, choice);
        if (parts.size() > layouts.size() && tallies.stream().anyMatch(tally -> tally.multiline)) {
            parts = layouts.stream()
                    .map(layout -> new Part(layout, TextRange.from(layout.file(), layout.dataStart())))
                    .toList();
            tallies = scan(spark, small, parts, choice);
        }
        Map<CsvLayout, CsvTally> totals = totals(parts, tallies);

        DType dtype = dtype(totals, choice);
        boolean textKeys = totals.values().stream().anyMatch(total -> total.textKeys);
        List<String> notes = new ArrayList<>();
        totals.forEach((layout, total) -> {
            requireOneReading(layout, total, dtype, options);
            notes.addAll(notes(layout, total));
        });
        List<CsvSegment> segments = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            segments.add(new CsvSegment(
                    parts.get(i).layout(), choice, parts.get(i).range(), tallies.get(i).rows, dtype, textKeys));
        }
        SegmentedRows rows = new SegmentedRows(dtype, choice.row(), segments, keyType(first, choice, textKeys));
        if (rows.shape().size(0) == 0) {
            throw Kind.FILE.error(
                    "%s: every row has a missing value; leave the empty columns out with --columns", label);
        }
        List<TableColumn> columns = choice.columns().stream()
                .map(column -> new TableColumn(first.names().get(column), column))
                .toList();
        return new Contents(rows, List.of(), columns, notes, null);
    }

    private static CsvRows.Choice choose(CsvLayout layout, ReadOptions options) {
        int key = ColumnChoice.single(layout.names(), options.key);
        List<Integer> columns = ColumnChoice.resolve(layout.names(), options.tableColumns(), key);
        if (columns.isEmpty()) {
            throw Kind.SHAPE.error("it has no column besides the key");
        }
        if (options.tableColumns().isEmpty()
                && key != 0
                && layout.width() > 1
                && layout.names().get(0).isEmpty()) {
            throw Kind.FILE.error(
                    "line %d gives column 0 no name, as pandas and R do with row labels; use --key 0, or choose with"
                            + " --columns 1-%d",
                    layout.widthLine(), layout.width() - 1);
        }
        return new CsvRows.Choice(ColumnChoice.including(layout.names(), columns, options.included), key, options);
    }

    private static void requireSameColumns(CsvLayout first, CsvLayout other) {
        boolean bothNamed = !first.header().isEmpty() && !other.header().isEmpty();
        if (first.width() != other.width() || (bothNamed && !first.header().equals(other.header()))) {
            throw Kind.SHAPE.error(
                    "%s: its columns are %s, but those of %s are %s",
                    other.file().label(),
                    ColumnChoice.listed(other.names()),
                    first.file().label(),
                    ColumnChoice.listed(first.names()));
        }
    }

    private static List<CsvTally> scan(SparkSession spark, boolean small, List<Part> parts, CsvRows.Choice choice) {
        return Tasks.map(
                spark,
                "scan text",
                small,
                parts,
                part -> part.layout().file().guarded(() -> CsvRows.scan(part.layout(), choice, part.range())));
    }

    private static Map<CsvLayout, CsvTally> totals(List<Part> parts, List<CsvTally> tallies) {
        Map<CsvLayout, CsvTally> totals = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            CsvTally total = totals.computeIfAbsent(parts.get(i).layout(), layout -> {
                CsvTally start = new CsvTally();
                start.lines = layout.linesBefore();
                return start;
            });
            total.append(parts.get(i).layout().file(), tallies.get(i));
        }
        return totals;
    }

    private static DType dtype(Map<CsvLayout, CsvTally> totals, CsvRows.Choice choice) {
        DType requested = choice.options().dtype;
        if (requested != null) {
            return requested;
        }
        if (totals.keySet().stream().allMatch(layout -> layout.boolColumns().containsAll(choice.columns()))) {
            return DType.BOOL;
        }
        return totals.values().stream().anyMatch(total -> total.fractions) ? DType.FLOAT64 : DType.INT64;
    }

    private static @Nullable KeyType keyType(CsvLayout layout, CsvRows.Choice choice, boolean text) {
        if (choice.key() < 0) {
            return null;
        }
        String name =
                layout.header().isEmpty() || layout.header().get(choice.key()).isEmpty()
                        ? "key"
                        : layout.header().get(choice.key());
        return text ? KeyType.text(name) : KeyType.integer(name);
    }

    private static void requireOneReading(CsvLayout layout, CsvTally total, DType dtype, ReadOptions options) {
        Map<Sight, CsvTally.Cell> sights = total.sights;
        CsvTally.Cell rounded = sights.get(Sight.LONG_WHOLE);
        if (rounded != null && dtype.isFloating() && options.dtype == null) {
            throw fault(
                    layout,
                    rounded,
                    "would be rounded as float64; leave the column out with --columns, make it the"
                            + " --key, or allow it with --dtype float64");
        }
        CsvTally.Cell point = sights.get(Sight.POINT);
        CsvTally.Cell comma = sights.get(Sight.COMMA);
        String settle = "; name the decimal mark with --decimal ',' or --decimal '.'";
        if (options.decimal != null) {
            return;
        }
        if (point != null && comma != null) {
            throw fault(
                    layout,
                    comma,
                    "has a comma, but " + ColumnChoice.quoted(point.text()) + " on line " + point.line()
                            + " has a point" + settle);
        }
        if (comma != null && !sights.containsKey(Sight.SURE_COMMA)) {
            throw fault(layout, comma, "may have a decimal comma or one between thousands" + settle);
        }
        if (point != null && !sights.containsKey(Sight.SURE_POINT) && layout.delimiter() == ';') {
            throw fault(layout, point, "may have a decimal point or one between thousands" + settle);
        }
    }

    private static TensorException fault(CsvLayout layout, CsvTally.Cell cell, String detail) {
        return Kind.FILE.error(
                "%s: line %d, %s: %s %s",
                layout.file().label(),
                cell.line(),
                layout.describe(cell.column()),
                ColumnChoice.quoted(cell.text()),
                detail);
    }

    private static List<String> notes(CsvLayout layout, CsvTally total) {
        List<String> notes = new ArrayList<>(layout.notes());
        String label = layout.file().label();
        if (total.dropped > 0) {
            notes.add(label + ": dropped " + total.dropped + " of " + (total.rows + total.dropped)
                    + " rows for missing values");
        }
        if (total.comments > 0) {
            notes.add(label + ": lines among the rows that start with # were skipped: " + total.comments);
        }
        if (total.emptyRows > 0) {
            notes.add(label + ": rows whose cells are all empty were skipped: " + total.emptyRows);
        }
        return notes;
    }
}
