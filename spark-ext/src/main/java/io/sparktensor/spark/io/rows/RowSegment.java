package io.sparktensor.spark.io.rows;

import io.sparktensor.spark.io.files.Batches;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A known number of a file's rows, which one task reads from first to last. */
public interface RowSegment extends Serializable {
    SourceFile file();

    long rows();

    Reader open() throws IOException;

    /** Gives the rows a slab at a time. */
    interface Reader extends Closeable {
        /** Returns null at the end. */
        @Nullable
        Slab next() throws IOException;
    }

    /** Returns the slabs to a task. */
    default Iterator<Slab> slabs() {
        Reader reader = file().guarded(this::open);
        return Batches.of(file(), reader, reader::next);
    }
}
