package io.sparktensor.spark.io.text;

import io.sparktensor.format.NumberText;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a scan saw in a range of a text table, or in several. */
final class CsvTally implements Serializable {
    private static final long serialVersionUID = 1;

    /** Kinds of cell of which the first is remembered, for messages. */
    enum Sight {
        POINT,
        COMMA,
        /** A point that cannot separate thousands. */
        SURE_POINT,
        SURE_COMMA,
        /** A whole number that float64 would round. */
        LONG_WHOLE
    }

    record Cell(long line, int column, String text) implements Serializable {}

    final Map<Sight, Cell> sights = new EnumMap<>(Sight.class);
    long rows;
    long dropped;
    long lines;
    long comments;
    long emptyRows;
    boolean fractions;
    boolean textKeys;
    boolean multiline;

    @Nullable
    LineFault fault;

    void add(NumberText number, long line, int column, String text) {
        fractions |= !number.fitsLong();
        if (number.mark() != NumberText.NO_MARK) {
            see(number.mark() == '.' ? Sight.POINT : Sight.COMMA, line, column, text);
            if (!number.mayBeGrouped()) {
                see(number.mark() == '.' ? Sight.SURE_POINT : Sight.SURE_COMMA, line, column, text);
            }
        } else if (!number.fitsDouble()) {
            see(Sight.LONG_WHOLE, line, column, text);
        }
    }

    void close(CsvRecords records) {
        lines = records.lineCount();
        comments = records.comments();
        emptyRows = records.emptyRows();
        multiline = records.sawMultiline();
    }

    /** Adds the tally of the next range of a file, or throws its fault. */
    void append(SourceFile file, CsvTally next) {
        if (next.fault != null) {
            throw next.fault.after(file, lines);
        }
        next.sights.forEach((sight, cell) -> see(sight, lines + cell.line(), cell.column(), cell.text()));
        rows += next.rows;
        dropped += next.dropped;
        lines += next.lines;
        comments += next.comments;
        emptyRows += next.emptyRows;
        fractions |= next.fractions;
        textKeys |= next.textKeys;
    }

    private void see(Sight sight, long line, int column, String text) {
        if (!sights.containsKey(sight)) {
            sights.put(sight, new Cell(line, column, text));
        }
    }
}
