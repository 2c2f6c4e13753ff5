package io.sparktensor.spark.catalyst;

import io.sparktensor.local.Backends;
import io.sparktensor.program.Backend;
import io.sparktensor.spark.catalyst.function.Formula;
import io.sparktensor.spark.catalyst.function.FormulaBatch;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/** One task's instance of a call. Asked for a row's result, it computes those of the rows that follow too. */
final class BatchedCall {
    /** About a second-level cache. A CPU gains from larger batches only while its constants are larger still. */
    private static final long CPU_ELEMENTS = 1 << 18;

    private static final long MAX_ELEMENTS = 1 << 26;

    /** More calls than this share the memory that these would take. */
    private static final int FULL_SIZED_CALLS = 16;

    /** What the calls of one operator have in common. */
    record Shared(int calls, int maxRows, long maxBytes, SQLMetric batches, SQLMetric rowsAlone)
            implements Serializable {}

    private final int index;
    private final Shared shared;
    private final Backend backend;
    private final FormulaBatch<BatchedRow> batch;
    private final List<Function<InternalRow, @Nullable Object>> arguments = new ArrayList<>();
    private final boolean[] invariant;
    private final @Nullable Object[] values;

    /** Takes a call whose columns are bound. */
    BatchedCall(TensorExpression call, int index, Shared shared, Backend backend) {
        this.index = index;
        this.shared = shared;
        this.backend = backend;
        invariant = call.invariants();
        values = new Object[invariant.length];
        batch = new FormulaBatch<>((Formula) call.function(), invariant, backend);
        for (Expression argument : Seqs.list(call.children())) {
            arguments.add(
                    invariant[arguments.size()] || argument instanceof BoundReference || argument instanceof BatchResult
                            ? row -> TensorExpression.valueOf(argument, row)
                            : compiled(argument));
        }
    }

    void computeFrom(BatchedRow first) {
        long bytes = 0;
        int rows = 0;
        BatchedRow row = first;
        while (row != null && !row.wasBatched(index)) {
            row.keep(index, BatchedRow.ALONE);
            if (tryToRead(row)) {
                batch.add(row, values);
            }
            bytes += row.bytes;
            row = isFull(++rows, bytes) ? null : row.next();
        }
        batch.run((member, result) -> member.keep(index, result));
        shared.batches().add(1);
        Backends.countBlock(backend);
    }

    @Nullable
    Object alone(BatchedRow row) {
        read(row);
        Object result = batch.alone(values);
        shared.rowsAlone().add(result == null ? 0 : 1);
        return result;
    }

    private boolean tryToRead(BatchedRow row) {
        try {
            read(row);
            return true;
        } catch (Exception raisedAgainIfTheQueryAsksForThisRow) {
            return false;
        }
    }

    private void read(BatchedRow row) {
        for (int i = 0; i < values.length; i++) {
            if (!invariant[i] || values[i] == null) {
                values[i] = arguments.get(i).apply(row.columns);
            }
        }
    }

    private boolean isFull(int rows, long rowBytes) {
        long share = Math.max(1, shared.calls() / FULL_SIZED_CALLS);
        long limit = backend.name().equals("cpu")
                ? Math.max(CPU_ELEMENTS / share, batch.constantElements())
                : MAX_ELEMENTS / share;
        return rows * share >= shared.maxRows()
                || Math.max(rowBytes, batch.elements() * Float.BYTES) >= shared.maxBytes()
                || batch.elements() >= Math.min(limit, MAX_ELEMENTS);
    }

    private static Function<InternalRow, @Nullable Object> compiled(Expression argument) {
        MutableProjection projection = MutableProjection.create(Seqs.of(List.of(argument)));
        projection.initialize(TaskContext.getPartitionId());
        return row -> projection.apply(row).get(0, argument.dataType());
    }
}
