package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.local.Backends;
import io.sparktensor.program.Backend;
import io.sparktensor.spark.catalyst.function.Formula;
import io.sparktensor.spark.catalyst.function.FormulaBatch;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import io.sparktensor.spark.runtime.Settings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** The task of a {@link TensorBatchExec}: it reads rows ahead, and gives them out in order with their results. */
final class RowBatches implements FlatMapFunction<Iterator<InternalRow>, InternalRow> {
    private static final long serialVersionUID = 1;

    /** About a second-level cache. A CPU gains from larger batches only while its constants are larger still. */
    private static final long CPU_ELEMENTS = 1 << 18;

    private static final long MAX_ELEMENTS = 1 << 26;

    record Counters(SQLMetric rows, SQLMetric batches, SQLMetric alone) implements Serializable {}

    private final TensorExpression call;
    private final Settings settings;
    private final Counters counters;
    private final int maxRows;
    private final long maxBytes;

    RowBatches(TensorExpression call, Settings settings, SQLConf conf, Counters counters) {
        this.call = call;
        this.settings = settings;
        this.counters = counters;
        maxRows = conf.arrowMaxRecordsPerBatch() > 0 ? conf.arrowMaxRecordsPerBatch() : Integer.MAX_VALUE;
        maxBytes = conf.arrowMaxBytesPerBatch();
    }

    @Override
    public Iterator<InternalRow> call(Iterator<InternalRow> input) {
        try {
            return new Reader(input, settings.openBackend());
        } catch (TensorException error) {
            throw SqlErrors.atRunTime(error);
        }
    }

    private final class Reader implements Iterator<InternalRow> {
        private final Iterator<InternalRow> input;
        private final Backend backend;
        private final boolean onCpu;
        private final boolean[] invariant = call.invariants();
        private final @Nullable Object[] constants = new Object[invariant.length];
        private final FormulaBatch batch;
        private final List<InternalRow> rows = new ArrayList<>();
        private final GenericInternalRow result = new GenericInternalRow(1);
        private final JoinedRow joined = new JoinedRow();
        private int next;

        Reader(Iterator<InternalRow> input, Backend backend) {
            this.input = input;
            this.backend = backend;
            onCpu = backend.name().equals("cpu");
            batch = new FormulaBatch((Formula) call.function(), invariant, backend);
        }

        @Override
        public boolean hasNext() {
            return next < rows.size() || input.hasNext();
        }

        @Override
        public InternalRow next() {
            if (next == rows.size()) {
                fill();
            }
            int aloneBefore = batch.rowsAlone();
            result.update(0, batch.result(next));
            counters.rows().add(1);
            counters.alone().add(batch.rowsAlone() - aloneBefore);
            return joined.apply(rows.get(next++), result);
        }

        private void fill() {
            rows.clear();
            batch.clear();
            next = 0;
            long bytes = 0;
            do {
                InternalRow row = input.next().copy();
                rows.add(row);
                batch.add(values(row));
                bytes += row instanceof UnsafeRow packed ? packed.getSizeInBytes() : 0;
            } while (!isFull(bytes) && input.hasNext());
            counters.batches().add(1);
            Backends.countBlock(backend);
        }

        private boolean isFull(long rowBytes) {
            long limit = onCpu ? Math.max(CPU_ELEMENTS, batch.constantElements()) : MAX_ELEMENTS;
            return rows.size() >= maxRows
                    || Math.max(rowBytes, batch.elements() * Float.BYTES) >= maxBytes
                    || batch.elements() >= Math.min(limit, MAX_ELEMENTS);
        }

        private @Nullable Object[] values(InternalRow row) {
            @Nullable Object[] values = constants.clone();
            for (int i = 0; i < values.length; i++) {
                if (values[i] == null) {
                    values[i] = call.argument(i, row);
                    constants[i] = invariant[i] ? values[i] : null;
                }
            }
            return values;
        }
    }
}
