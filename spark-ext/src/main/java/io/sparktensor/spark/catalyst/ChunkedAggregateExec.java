package io.sparktensor.spark.catalyst;

import io.sparktensor.spark.runtime.Iterators;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectAggregationIterator;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The first half of an aggregation of tensors. Past 128 groups Spark's own operator sorts all its input, because it
 * cannot tell how large their states are. Ours are bounded by their rows, so this one hashes a bounded amount of input,
 * sends those states, and starts again.
 */
public final class ChunkedAggregateExec extends SparkPlan {
    private static final long serialVersionUID = 1;

    private static final long STATE_BYTES = 64 << 20;

    /** The most that a state takes for an element of a row: a sum and its error. */
    private static final int BYTES_PER_ELEMENT = 2 * Double.BYTES;

    /** About what a group takes besides its values. */
    private static final int BYTES_PER_GROUP = 256;

    private final Seq<NamedExpression> keys;
    private final Seq<AggregateExpression> aggregates;
    private final Seq<Attribute> buffers;
    private final Seq<NamedExpression> results;
    private final SparkPlan child;
    private transient @Nullable SQLMetric outputRows;

    public ChunkedAggregateExec(
            Seq<NamedExpression> keys,
            Seq<AggregateExpression> aggregates,
            Seq<Attribute> buffers,
            Seq<NamedExpression> results,
            SparkPlan child) {
        this.keys = keys;
        this.aggregates = aggregates;
        this.buffers = buffers;
        this.results = results;
        this.child = child;
    }

    @Override
    public RDD<InternalRow> doExecute() {
        int narrowest = Seqs.list(aggregates).stream()
                .mapToInt(call -> call.aggregateFunction() instanceof TensorAggregate tensors
                        ? tensors.narrowestBytes()
                        : Double.BYTES)
                .min()
                .orElseThrow();
        Task task = new Task(
                keys,
                aggregates,
                buffers,
                results,
                child.output(),
                BYTES_PER_ELEMENT / narrowest,
                conf().objectAggSortBasedFallbackThreshold(),
                longMetric("numOutputRows"));
        return child.execute().toJavaRDD().mapPartitionsWithIndex(task, false).rdd();
    }

    /**
     * Runs Spark's own hashing on one chunk after another.
     *
     * @param growth how many bytes of state a byte of input may become
     * @param fewGroups up to this many groups a chunk does not end
     */
    private record Task(
            Seq<NamedExpression> keys,
            Seq<AggregateExpression> aggregates,
            Seq<Attribute> buffers,
            Seq<NamedExpression> results,
            Seq<Attribute> input,
            int growth,
            int fewGroups,
            SQLMetric outputRows)
            implements Function2<Integer, Iterator<InternalRow>, Iterator<InternalRow>> {
        @Override
        public Iterator<InternalRow> call(Integer partition, Iterator<InternalRow> rows) {
            UnsafeProjection keyOf = UnsafeProjection.create(
                    Seqs.of(Seqs.list(keys).stream().map(Expression.class::cast).toList()), input);
            Iterator<Chunk> chunks = Stream.generate(() -> new Chunk(rows, keyOf, this))
                    .takeWhile(Chunk::hasNext)
                    .iterator();
            return Iterators.flatMap(
                    chunks,
                    chunk -> Iterators.map(CollectionConverters.asJava(aggregate(partition, chunk)), row -> row));
        }

        private ObjectAggregationIterator aggregate(int partition, Chunk chunk) {
            SQLMetric unused = new SQLMetric("sum", 0);
            return new ObjectAggregationIterator(
                    partition,
                    input,
                    keys,
                    aggregates,
                    buffers,
                    0,
                    results,
                    MutableProjection::create,
                    input,
                    CollectionConverters.asScala(chunk),
                    Integer.MAX_VALUE,
                    outputRows,
                    unused,
                    unused);
        }
    }

    /** Rows until their states may fill the memory that is allowed for them. */
    private static final class Chunk implements Iterator<InternalRow> {
        private final Iterator<InternalRow> rows;
        private final UnsafeProjection keyOf;
        private final UnsafeProjection packer;
        private final Task task;
        private final Set<UnsafeRow> firstKeys = new HashSet<>();
        private long bytes;

        Chunk(Iterator<InternalRow> rows, UnsafeProjection keyOf, Task task) {
            this.rows = rows;
            this.keyOf = keyOf;
            this.task = task;
            packer = UnsafeProjection.create(Seqs.of(List.<Expression>copyOf(Seqs.list(task.input()))), task.input());
        }

        @Override
        public boolean hasNext() {
            return (bytes < STATE_BYTES || firstKeys.size() <= task.fewGroups()) && rows.hasNext();
        }

        @Override
        public InternalRow next() {
            InternalRow row = rows.next();
            if (firstKeys.size() <= task.fewGroups() && !firstKeys.contains(keyOf.apply(row))) {
                firstKeys.add(keyOf.apply(row).copy());
            }
            bytes += BYTES_PER_GROUP
                    + (long) task.growth()
                            * (row instanceof UnsafeRow packed ? packed : packer.apply(row)).getSizeInBytes();
            return row;
        }
    }

    @Override
    public synchronized Map<String, SQLMetric> metrics() {
        if (outputRows == null) {
            outputRows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
        }
        return new Map.Map1<>("numOutputRows", outputRows);
    }

    /** As the operator that it replaced, so that Spark still finds equal shuffles. */
    @Override
    public SparkPlan doCanonicalize() {
        return original().canonicalized();
    }

    private ObjectHashAggregateExec original() {
        return new ObjectHashAggregateExec(
                Option.empty(), false, Option.empty(), keys, aggregates, buffers, 0, results, child);
    }

    @Override
    public Seq<Attribute> output() {
        return Seqs.of(
                Seqs.list(results).stream().map(NamedExpression::toAttribute).toList());
    }

    @Override
    public AttributeSet producedAttributes() {
        return original().producedAttributes();
    }

    @Override
    public Partitioning outputPartitioning() {
        return child.outputPartitioning();
    }

    @Override
    public Seq<SparkPlan> children() {
        return Seqs.of(List.of(child));
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> replacements) {
        return new ChunkedAggregateExec(keys, aggregates, buffers, results, replacements.head());
    }

    @Override
    public scala.collection.Iterator<Object> stringArgs() {
        return Seqs.<Object>of(List.of(keys, aggregates)).iterator();
    }

    @Override
    public int productArity() {
        return 5;
    }

    @Override
    public Object productElement(int index) {
        return elements().get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof ChunkedAggregateExec;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChunkedAggregateExec that && elements().equals(that.elements());
    }

    @Override
    public int hashCode() {
        return 31 * aggregates.hashCode() + child.hashCode();
    }

    private List<Object> elements() {
        return List.of(keys, aggregates, buffers, results, child);
    }
}
