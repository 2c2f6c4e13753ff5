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

    /** Tells whether a reader can {@linkplain Reader#skip start} at any row, and costs about as little as a shuffle. */
    default boolean skipsCheaply() {
        return false;
    }

    /** Returns a segment with the same keys, whose values may be left out. */
    default RowSegment forKeys() {
        return this;
    }

    /** Returns a segment with the same values, whose keys may be left out. */
    default RowSegment forValues() {
        return this;
    }

    /** Gives the rows a slab at a time. */
    interface Reader extends Closeable {
        /** Returns null at the end. */
        @Nullable
        Slab next() throws IOException;

        /** As {@link #next()}; a reader that can will give no more rows than are wanted, and all of them. */
        default @Nullable Slab next(int wanted) throws IOException {
            return next();
        }

        /** Passes the first rows of a segment that {@link #skipsCheaply()}. */
        default void skip(long rows) {
            throw new UnsupportedOperationException("these rows are read from the first on");
        }
    }

    /** Returns the slabs to a task. */
    default Iterator<Slab> slabs() {
        Reader reader = file().guarded(this::open);
        return Batches.of(file(), reader, reader::next);
    }
}
