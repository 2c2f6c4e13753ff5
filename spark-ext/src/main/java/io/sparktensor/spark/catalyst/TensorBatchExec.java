package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.local.Backends;
import io.sparktensor.program.Backend;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Lets the projection or filter above it take the results of calls from batches of rows, which run on the chosen back
 * end. It adds a column of {@link BatchedRow}s, which a projection always drops again. A call's arguments may hold the
 * results of earlier calls.
 */
public final class TensorBatchExec extends SparkPlan {
    private static final long serialVersionUID = 1;

    private final Seq<Expression> calls;
    private final Attribute rows;
    private final Settings settings;
    private final SparkPlan child;
    private transient @Nullable Map<String, SQLMetric> metrics;

    public TensorBatchExec(Seq<Expression> calls, Attribute rows, Settings settings, SparkPlan child) {
        this.calls = calls;
        this.rows = rows;
        this.settings = settings;
        this.child = child;
    }

    @Override
    public RDD<InternalRow> doExecute() {
        List<Expression> bound = new ArrayList<>(
                Seqs.list(BindReferences.bindReferences(calls, package$.MODULE$.AttributeSeq(output()))));
        int maxRows = conf().arrowMaxRecordsPerBatch();
        BatchedCall.Shared shared = new BatchedCall.Shared(
                bound.size(),
                maxRows > 0 ? maxRows : Integer.MAX_VALUE,
                conf().arrowMaxBytesPerBatch(),
                longMetric("numBatches"),
                longMetric("numRowsAlone"));
        return child.execute()
                .toJavaRDD()
                .mapPartitions(task(bound, shared, settings, longMetric("numOutputRows")))
                .rdd();
    }

    private static FlatMapFunction<Iterator<InternalRow>, InternalRow> task(
            List<Expression> bound, BatchedCall.Shared shared, Settings settings, SQLMetric outputRows) {
        return input -> {
            Backend backend;
            try {
                backend = settings.openBackend();
            } catch (TensorException error) {
                throw SqlErrors.atRunTime(error);
            }
            List<BatchedCall> instances = IntStream.range(0, bound.size())
                    .mapToObj(index -> new BatchedCall((TensorExpression) bound.get(index), index, shared, backend))
                    .toList();
            return new BatchedRow.Source(input, instances, outputRows);
        };
    }

    @Override
    public synchronized Map<String, SQLMetric> metrics() {
        if (metrics == null) {
            metrics = new Map.Map3<>(
                    "numOutputRows", SQLMetrics.createMetric(sparkContext(), "number of output rows"),
                    "numBatches", SQLMetrics.createMetric(sparkContext(), "number of batches"),
                    "numRowsAlone", SQLMetrics.createMetric(sparkContext(), "number of results computed alone"));
        }
        return metrics;
    }

    @Override
    public Seq<Attribute> output() {
        List<Attribute> columns = new ArrayList<>(Seqs.list(child.output()));
        columns.add(rows);
        return Seqs.of(columns);
    }

    @Override
    public AttributeSet producedAttributes() {
        return AttributeSet.apply(rows);
    }

    @Override
    public Partitioning outputPartitioning() {
        return child.outputPartitioning();
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return child.outputOrdering();
    }

    @Override
    public Seq<SparkPlan> children() {
        return Seqs.of(List.of(child));
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> replacements) {
        return new TensorBatchExec(calls, rows, settings, replacements.head());
    }

    @Override
    public scala.collection.Iterator<Object> stringArgs() {
        return Seqs.<Object>of(List.of(Backends.resolve(settings.backend()), calls.mkString(", ") + " AS " + rows))
                .iterator();
    }

    @Override
    public int productArity() {
        return 4;
    }

    @Override
    public Object productElement(int index) {
        return elements().get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof TensorBatchExec;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorBatchExec that && elements().equals(that.elements());
    }

    @Override
    public int hashCode() {
        return 31 * calls.hashCode() + child.hashCode();
    }

    private List<Object> elements() {
        return List.of(calls, rows, settings, child);
    }
}
