package io.sparktensor.spark.io.text;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.ExactCast;
import io.sparktensor.format.NumberText;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** The rows of a range of a text table as numbers, with a tally of what decides its dtype and decimal mark. */
final class CsvRows implements Closeable {
    private final CsvLayout layout;
    private final Choice choice;
    private final CsvRecords records;
    private final CsvTally tally = new CsvTally();
    private final NumberText number = new NumberText();
    private final boolean[] bool;
    private final long[] longs;
    private final double[] doubles;
    private String key = "";

    /** The columns to read; the key is -1 if there is none. */
    record Choice(List<Integer> columns, int key, ReadOptions options) implements Serializable {
        Shape row() {
            return options.isVector(columns.size()) ? Shape.of() : Shape.of(columns.size());
        }
    }

    CsvRows(CsvLayout layout, Choice choice, TextRange range) throws IOException {
        this.layout = layout;
        this.choice = choice;
        bool = new boolean[layout.width()];
        layout.boolColumns().forEach(column -> bool[column] = true);
        longs = new long[choice.columns().size()];
        doubles = new double[longs.length];
        records = new CsvRecords(range, layout.delimiter());
    }

    /** Reads a whole range for its tally, which holds the first fault if there is one. */
    static CsvTally scan(CsvLayout layout, Choice choice, TextRange range) throws IOException {
        try (CsvRows rows = new CsvRows(layout, choice, range)) {
            try {
                while (rows.next()) {}
            } catch (LineFault fault) {
                rows.tally.fault = fault;
            }
            rows.tally.close(rows.records);
            return rows.tally;
        }
    }

    /** Moves to the next row that is not dropped. */
    boolean next() throws IOException {
        for (String[] record = records.next(); record != null; record = records.next()) {
            if (parse(record)) {
                tally.rows++;
                return true;
            }
            tally.dropped++;
        }
        return false;
    }

    /** Puts the row into an array of int64 or float64. */
    void copyTo(Object array, int row) {
        System.arraycopy(array instanceof long[] ? longs : doubles, 0, array, row * longs.length, longs.length);
    }

    String key() {
        return key;
    }

    @Override
    public void close() throws IOException {
        records.close();
    }

    private boolean parse(String[] record) {
        int width = layout.width();
        if (record.length < width
                || IntStream.range(width, record.length).anyMatch(extra -> !record[extra].isEmpty())) {
            throw new LineFault(
                    Kind.SHAPE,
                    records.line(),
                    " has " + record.length
                            + (record.length == 1 ? " cell, " + ColumnChoice.quoted(record[0]) + "," : " cells,")
                            + " but line " + layout.widthLine() + " has " + width);
        }
        boolean complete = true;
        for (int index = 0; index < longs.length; index++) {
            int column = choice.columns().get(index);
            complete &= parse(record[column], column, index);
        }
        if (choice.key() >= 0 && complete) {
            key = SpreadsheetText.unguarded(record[choice.key()]);
            if (key.isEmpty()) {
                throw fault(Kind.ARGUMENT, choice.key(), "the key is empty");
            }
            tally.textKeys |= !number.parse(key)
                    || !number.fitsLong()
                    || !Long.toString(number.longValue()).equals(key);
        }
        return complete;
    }

    private boolean parse(String cell, int column, int index) {
        if (bool[column] && Cells.isBool(cell)) {
            longs[index] = cell.equalsIgnoreCase("true") ? 1 : 0;
            doubles[index] = (double) longs[index];
            return true;
        }
        if (bool[column] || !parseNumber(cell)) {
            if (Cells.isMissing(cell) && choice.options().dropMissing) {
                return false;
            }
            throw fault(Kind.DTYPE, column, whyNoNumber(cell, column));
        }
        longs[index] = number.longValue();
        doubles[index] = number.doubleValue();
        if (!Double.isFinite(doubles[index]) && !number.fitsDouble()) {
            throw fault(Kind.DTYPE, column, ColumnChoice.quoted(cell) + " is too large for float64");
        }
        DType requested = choice.options().dtype;
        if (requested != null && requested != DType.FLOAT64) {
            convert(requested, column, index);
        }
        tally.add(number, records.line(), column, cell);
        return true;
    }

    private void convert(DType requested, int column, int index) {
        Scalar value = number.fitsLong() ? Scalar.of(longs[index]) : Scalar.of(doubles[index]);
        try {
            ExactCast.require(requested, value, true);
        } catch (TensorException e) {
            throw fault(Kind.DTYPE, column, String.valueOf(e.getMessage()));
        }
        longs[index] = value.asLong();
        doubles[index] = number.floatValue();
    }

    /** With a stated decimal mark, any other separator stands between thousands. */
    private boolean parseNumber(String cell) {
        Character decimal = choice.options().decimal;
        if (decimal == null) {
            return number.parse(cell);
        }
        if (number.parse(cell) && (number.mark() == NumberText.NO_MARK || number.mark() == decimal)) {
            return true;
        }
        int mark = cell.indexOf(decimal);
        String whole = mark < 0 ? cell : cell.substring(0, mark);
        return whole.matches("[+-]?[1-9]\\d{0,2}([.,' \u00A0\u202F]\\d{3}){1,12}")
                && number.parse(whole.replaceAll("[^\\d+-]", "") + cell.substring(whole.length()));
    }

    private String whyNoNumber(String cell, int column) {
        if (Cells.isMissing(cell)) {
            return (cell.isEmpty() ? "the cell is empty" : ColumnChoice.quoted(cell) + " is a missing value")
                    + "; skip such rows with --drop-missing, or leave the column out with --columns";
        }
        String fault = ColumnChoice.quoted(cell) + (bool[column] ? " is neither true nor false" : " is not a number");
        if (choice.options().decimal != null && number.parse(cell)) {
            return fault + " with --decimal '" + choice.options().decimal + "'";
        }
        if (Cells.isGrouped(cell)) {
            return fault + "; if it has separators between thousands, name the decimal mark with --decimal";
        }
        if (!layout.numberColumns().contains(column) && !layout.numberColumns().isEmpty()) {
            int[] numbers = layout.numberColumns().stream()
                    .mapToInt(Integer::intValue)
                    .filter(other -> other != choice.key())
                    .toArray();
            return fault + "; choose the number columns, as with --columns " + ColumnChoice.ranges(numbers);
        }
        return fault
                + (layout.header().isEmpty() && tally.rows == 0
                        ? "; use --header if the line is a header, or --skip-lines if it is a title"
                        : "; correct it, or leave the column out with --columns");
    }

    private LineFault fault(Kind kind, int column, String detail) {
        return new LineFault(kind, records.line(), ", " + layout.describe(column) + ": " + detail);
    }
}
