package io.sparktensor.spark.catalyst;

import io.sparktensor.spark.catalyst.function.SqlErrors;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * A row under a {@link TensorBatchExec}, and the results that are known for it. The rows that were read ahead form a
 * list. A failure to read one is raised only when the query gets that far.
 */
public final class BatchedRow {
    /** Stands for the result of a row that a batch has passed over. */
    static final Object ALONE = new Object();

    private static final Object NULL = new Object();

    /** The input's columns, and then this object. */
    final InternalRow columns;

    final long bytes;
    private final Source source;
    private final @Nullable Object[] results;
    private @Nullable BatchedRow next;

    private BatchedRow(InternalRow input, Source source) {
        this.source = source;
        columns = new JoinedRow(input, new GenericInternalRow(new Object[] {this}));
        bytes = input instanceof UnsafeRow packed ? packed.getSizeInBytes() : 0;
        results = new Object[source.calls.size()];
    }

    /** Returns the SQL value of a call, or fails as the call does for this row. Generated code calls this too. */
    public @Nullable Object result(int call) {
        if (results[call] == null) {
            source.calls.get(call).computeFrom(this);
        }
        if (results[call] == ALONE) {
            results[call] = Objects.requireNonNullElse(source.calls.get(call).alone(this), NULL);
        }
        return results[call] == NULL ? null : results[call];
    }

    boolean wasBatched(int call) {
        return results[call] != null;
    }

    void keep(int call, Object result) {
        results[call] = result;
    }

    /** Returns the row after this one, or null if there is none or it cannot be read. */
    @Nullable
    BatchedRow next() {
        if (next == null) {
            next = source.read();
        }
        return next;
    }

    /** Gives out a task's rows in order. */
    static final class Source implements Iterator<InternalRow> {
        private final Iterator<InternalRow> input;
        private final List<BatchedCall> calls;
        private final SQLMetric rows;
        private @Nullable BatchedRow upcoming;
        private @Nullable BatchedRow current;
        private @Nullable Exception failure;

        Source(Iterator<InternalRow> input, List<BatchedCall> calls, SQLMetric rows) {
            this.input = input;
            this.calls = calls;
            this.rows = rows;
        }

        @Override
        public boolean hasNext() {
            if (upcoming == null) {
                upcoming = current == null ? read() : current.next();
            }
            if (upcoming == null && failure != null) {
                throw SqlErrors.again(failure);
            }
            return upcoming != null;
        }

        @Override
        public InternalRow next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            if (current != null) {
                // A dead row in the old generation would keep all later ones alive.
                current.next = null;
            }
            current = Objects.requireNonNull(upcoming);
            upcoming = null;
            rows.add(1);
            return current.columns;
        }

        private @Nullable BatchedRow read() {
            try {
                return failure == null && input.hasNext()
                        ? new BatchedRow(input.next().copy(), this)
                        : null;
            } catch (Exception raisedInItsTurn) {
                failure = raisedInItsTurn;
                return null;
            }
        }
    }
}
