package io.sparktensor.spark.io.text;

import io.sparktensor.core.TensorException.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The records of a range of a text table, without blank lines, comments and rows of bare delimiters. */
final class CsvRecords implements Closeable {
    private final TextLines lines;
    private final Cells cells;
    private long line;
    private long start;
    private long comments;
    private long emptyRows;
    private boolean multiline;

    CsvRecords(TextRange range, char delimiter) throws IOException {
        cells = new Cells(delimiter);
        lines = new TextLines(range);
    }

    /** Returns the cells of the next record, or null. */
    String @Nullable [] next() throws IOException {
        while (true) {
            start = lines.position();
            String text = lines.next();
            line = lines.count();
            if (text == null) {
                return null;
            }
            if (Cells.isComment(text)) {
                comments++;
            } else if (!text.isBlank()) {
                String[] record = cells.split(cells.endsInQuotes(text, false) ? joined(text) : text, line);
                if (record.length == 1 || Arrays.stream(record).anyMatch(cell -> !cell.isEmpty())) {
                    return record;
                }
                emptyRows++;
            }
        }
    }

    /** Returns the line on which the last record starts. */
    long line() {
        return line;
    }

    /** Returns the byte at which the last record starts. */
    long start() {
        return start;
    }

    long lineCount() {
        return lines.count();
    }

    long comments() {
        return comments;
    }

    long emptyRows() {
        return emptyRows;
    }

    /** Tells whether some record went on over a line end, so that the file cannot be cut at any line. */
    boolean sawMultiline() {
        return multiline;
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private String joined(String first) throws IOException {
        multiline = true;
        StringBuilder record = new StringBuilder(first);
        for (boolean open = true; open; ) {
            String more = lines.next();
            if (more == null || record.length() > TextLines.MAX_LINE_BYTES) {
                throw new LineFault(Kind.FILE, line, " opens a quote that is never closed");
            }
            record.append(' ').append(more);
            open = cells.endsInQuotes(more, true);
        }
        return record.toString();
    }
}
