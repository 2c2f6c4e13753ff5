package io.sparktensor.spark.catalyst;

import io.sparktensor.local.Backends;
import io.sparktensor.spark.runtime.Settings;
import java.util.ArrayList;
import java.util.List;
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
 * Adds to each row the result of one call, which it computes for a batch of rows at a time on the chosen back end. The
 * call's arguments are columns or invariants, and a projection always follows.
 */
public final class TensorBatchExec extends SparkPlan {
    private static final long serialVersionUID = 1;

    private final Expression call;
    private final Attribute result;
    private final Settings settings;
    private final SparkPlan child;
    private transient RowBatches.@Nullable Counters counters;

    public TensorBatchExec(Expression call, Attribute result, Settings settings, SparkPlan child) {
        this.call = call;
        this.result = result;
        this.settings = settings;
        this.child = child;
    }

    @Override
    public RDD<InternalRow> doExecute() {
        Expression bound = BindReferences.bindReference(call, package$.MODULE$.AttributeSeq(child.output()), false);
        RowBatches batches = new RowBatches((TensorExpression) bound, settings, conf(), counters());
        return child.execute().toJavaRDD().mapPartitions(batches).rdd();
    }

    @Override
    public Map<String, SQLMetric> metrics() {
        return new Map.Map3<>(
                "numOutputRows",
                counters().rows(),
                "numBatches",
                counters().batches(),
                "numRowsAlone",
                counters().alone());
    }

    private synchronized RowBatches.Counters counters() {
        if (counters == null) {
            counters = new RowBatches.Counters(
                    SQLMetrics.createMetric(sparkContext(), "number of output rows"),
                    SQLMetrics.createMetric(sparkContext(), "number of batches"),
                    SQLMetrics.createMetric(sparkContext(), "number of rows computed alone"));
        }
        return counters;
    }

    @Override
    public Seq<Attribute> output() {
        List<Attribute> columns = new ArrayList<>(Seqs.list(child.output()));
        columns.add(result);
        return Seqs.of(columns);
    }

    @Override
    public AttributeSet producedAttributes() {
        return AttributeSet.apply(result);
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
        return new TensorBatchExec(call, result, settings, replacements.head());
    }

    @Override
    public scala.collection.Iterator<Object> stringArgs() {
        return Seqs.<Object>of(List.of(Backends.resolve(settings.backend()), call + " AS " + result))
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
        return 31 * call.hashCode() + child.hashCode();
    }

    private List<Object> elements() {
        return List.of(call, result, settings, child);
    }
}
