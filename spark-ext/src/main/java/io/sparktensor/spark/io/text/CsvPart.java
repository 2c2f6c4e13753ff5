package io.sparktensor.spark.io.text;

import io.sparktensor.spark.io.files.ReadOptions;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A range of a text table, and what is read of it.
 *
 * @param columns the chosen ones, as this file numbers them
 * @param sizes how many numbers each of those holds in a row
 * @param key a column, or -1
 */
record CsvPart(
        CsvLayout layout, TextRange range, List<Integer> columns, List<Integer> sizes, int key, ReadOptions options)
        implements Serializable {
    Stream<CsvPart> split() {
        return range.split().stream().map(piece -> new CsvPart(layout, piece, columns, sizes, key, options));
    }
}
