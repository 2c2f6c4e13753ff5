package io.sparktensor.spark.io.text;

import io.sparktensor.spark.io.files.SourceFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The lines that start between two bytes of a file. In a gzipped file, bytes count after decompression. */
record TextRange(SourceFile file, long start, long end) implements Serializable {
    private static final long SPLIT_BYTES = 16 << 20;

    static TextRange from(SourceFile file, long start) {
        return new TextRange(file, start, Long.MAX_VALUE);
    }

    /** Cuts it into ranges for one task each. */
    List<TextRange> split() {
        List<TextRange> ranges = new ArrayList<>();
        long next = start;
        for (; !file.isGzipped() && next + SPLIT_BYTES < Math.min(end, file.length()); next += SPLIT_BYTES) {
            ranges.add(new TextRange(file, next, next + SPLIT_BYTES));
        }
        ranges.add(new TextRange(file, next, end));
        return ranges;
    }
}
