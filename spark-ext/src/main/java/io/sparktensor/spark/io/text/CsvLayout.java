package io.sparktensor.spark.io.text;

import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * What the first lines of a text table show.
 *
 * @param header the names of the columns, or an empty list
 * @param width the number of columns; 0 if the file has no records
 * @param widthLine the line that set the width
 * @param dataStart the byte at which the first row starts
 * @param linesBefore the lines before that byte
 * @param numberColumns the columns that hold numbers or bools in most of the first rows
 * @param boolColumns those of them that hold bools
 */
record CsvLayout(
        SourceFile file,
        char delimiter,
        List<String> header,
        int width,
        long widthLine,
        long dataStart,
        long linesBefore,
        List<Integer> numberColumns,
        Set<Integer> boolColumns,
        List<String> notes)
        implements Serializable {

    List<String> names() {
        return header.isEmpty() ? ColumnChoice.numbered(width) : header;
    }

    String describe(int column) {
        return header.isEmpty() || header.get(column).isEmpty()
                ? "column " + column + " (counting from 0)"
                : "column " + ColumnChoice.quoted(header.get(column));
    }
}
