package io.sparktensor.spark.io.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** What a task reads from an open file, one batch at a time. The last batch closes the file, or else the task's end. */
public final class Batches<T> implements Iterator<T> {
    /** Reads the next batch, or returns null. */
    public interface Step<T> {
        @Nullable
        T next() throws IOException;
    }

    private final SourceFile file;
    private @Nullable Open<T> open;
    private @Nullable T ready;

    private record Open<T>(Closeable resource, Step<T> step) {}

    private Batches(SourceFile file, Open<T> open) {
        this.file = file;
        this.open = open;
    }

    public static <T> Iterator<T> of(SourceFile file, Closeable resource, Step<T> step) {
        Batches<T> batches = new Batches<>(file, new Open<>(resource, step));
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> batches.close());
        return batches;
    }

    @Override
    public boolean hasNext() {
        Open<T> source = open;
        if (ready == null && source != null) {
            ready = file.guarded(() -> Optional.ofNullable(source.step().next()))
                    .orElse(null);
            if (ready == null) {
                close();
            }
        }
        return ready != null;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        T batch = Objects.requireNonNull(ready);
        ready = null;
        return batch;
    }

    /** Also lets go of the reader's buffers, for the task's listener keeps this object. */
    private void close() {
        Open<T> source = open;
        open = null;
        if (source != null) {
            try {
                source.resource().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
