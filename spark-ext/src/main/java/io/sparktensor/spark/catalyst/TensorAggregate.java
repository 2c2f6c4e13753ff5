package io.sparktensor.spark.catalyst;

import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.catalyst.aggregate.Accumulator;
import io.sparktensor.spark.catalyst.aggregate.Aggregation;
import io.sparktensor.spark.catalyst.aggregate.States;
import io.sparktensor.spark.catalyst.encoding.ArrayEncoding;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import io.sparktensor.spark.catalyst.function.Argument;
import io.sparktensor.spark.catalyst.function.Input;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Any aggregate across rows. Each partition sends one state for each group.
 *
 * <pre>{@code SELECT label, tensor_mean_agg(embedding) FROM t GROUP BY label}</pre>
 */
public final class TensorAggregate extends TypedImperativeAggregate<Accumulator> implements Serializable {
    private static final long serialVersionUID = 1;

    /** The most parameters that any aggregate has. */
    private static final int PLACES = 5;

    private final Aggregation aggregation;
    private final Seq<Expression> children;
    private final int mutableOffset;
    private final int inputOffset;
    private final Encoding result;
    private transient @Nullable Supplier<Accumulator> accumulators;
    private transient @Nullable List<ReadBuffer> buffers;

    public TensorAggregate(Aggregation aggregation, Seq<Expression> children, int mutableOffset, int inputOffset) {
        this.aggregation = aggregation;
        this.children = children;
        this.mutableOffset = mutableOffset;
        this.inputOffset = inputOffset;
        this.result = aggregation.result();
    }

    Encoding result() {
        return result;
    }

    @Override
    public Accumulator createAggregationBuffer() {
        if (accumulators == null) {
            accumulators = aggregation.accumulators();
        }
        return accumulators.get();
    }

    @Override
    public Accumulator update(Accumulator accumulator, InternalRow row) {
        @Nullable Object[] values = new Object[children.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = children.apply(i).eval(row);
            // A constant null is an absent option; a null from a column is a missing value, such as a weight.
            if (values[i] == null
                    && (aggregation.arguments().get(i).input() instanceof Input.One
                            || !children.apply(i).foldable())) {
                return accumulator;
            }
        }
        if (buffers == null) {
            buffers = Stream.generate(ReadBuffer::new).limit(values.length).toList();
        }
        try {
            accumulator.add(Argument.readAll(aggregation.arguments(), values, PLACES, buffers::get));
            return accumulator;
        } catch (TensorException error) {
            throw failure(error);
        }
    }

    @Override
    public Accumulator merge(Accumulator accumulator, Accumulator other) {
        try {
            return merged(accumulator, other.state());
        } catch (TensorException error) {
            throw failure(error);
        }
    }

    @Override
    public @Nullable Object eval(Accumulator accumulator) {
        try {
            Object value = accumulator.result();
            return value instanceof Tensor wide ? result.write(narrowed(wide)) : value;
        } catch (TensorException error) {
            throw failure(error);
        }
    }

    @Override
    public byte[] serialize(Accumulator accumulator) {
        try {
            return States.write(accumulator.state());
        } catch (TensorException error) {
            throw failure(error);
        }
    }

    @Override
    public Accumulator deserialize(byte[] bytes) {
        return merged(createAggregationBuffer(), States.read(bytes));
    }

    private static Accumulator merged(Accumulator accumulator, List<Tensor> state) {
        if (!state.isEmpty()) {
            accumulator.merge(state);
        }
        return accumulator;
    }

    private Tensor narrowed(Tensor wide) {
        if (result instanceof ArrayEncoding && ArrayEncoding.weight(wide.shape()) > ValueLimit.MAX_ELEMENTS) {
            throw ValueLimit.exceededBy("shape " + wide.shape() + ", as nested arrays,");
        }
        if (wide.dtype() == result.dtype()) {
            return wide;
        }
        Tensor narrow = Storage.allocate(result.dtype(), wide.shape());
        int count = (int) wide.shape().count();
        if (result.dtype().isFloating()) {
            Conversions.toFloats(DType.FLOAT64, wide.toDoubleArray(), 0, 1, (float[]) Storage.array(narrow), 0, count);
        } else {
            Conversions.fromLongs(wide.toLongArray(), 0, Storage.array(narrow), 0, count);
        }
        return narrow.withNames(wide.names().toArray(String[]::new));
    }

    private RuntimeException failure(TensorException error) {
        return SqlErrors.atRunTime(error.at(prettyName()));
    }

    @Override
    public DataType dataType() {
        return aggregation.dataType();
    }

    @Override
    public boolean nullable() {
        return true;
    }

    @Override
    public boolean stateful() {
        return true;
    }

    @Override
    public int mutableAggBufferOffset() {
        return mutableOffset;
    }

    @Override
    public int inputAggBufferOffset() {
        return inputOffset;
    }

    @Override
    public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
        return new TensorAggregate(aggregation, children, offset, inputOffset);
    }

    @Override
    public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
        return new TensorAggregate(aggregation, children, mutableOffset, offset);
    }

    @Override
    public Seq<Expression> children() {
        return children;
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> replacements) {
        return new TensorAggregate(aggregation, replacements, mutableOffset, inputOffset);
    }

    @Override
    public String prettyName() {
        return aggregation.statistic().function();
    }

    @Override
    public String sql(boolean distinct) {
        return describe(distinct, Expression::sql);
    }

    @Override
    public String toAggString(boolean distinct) {
        return describe(distinct, Expression::toString);
    }

    @Override
    public String toString() {
        return toAggString(false);
    }

    private String describe(boolean distinct, Function<Expression, String> text) {
        List<String> values =
                new ArrayList<>(Seqs.list(children).stream().map(text).toList());
        values.set(0, (distinct ? "DISTINCT " : "") + values.get(0));
        return Argument.describe(prettyName(), aggregation.arguments(), values);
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
        return other instanceof TensorAggregate;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorAggregate that && elements().equals(that.elements());
    }

    @Override
    public int hashCode() {
        return 31 * prettyName().hashCode() + children.hashCode();
    }

    private List<Object> elements() {
        return List.of(aggregation, children, mutableOffset, inputOffset);
    }
}
