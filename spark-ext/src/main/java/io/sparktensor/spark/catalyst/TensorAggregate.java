package io.sparktensor.spark.catalyst;

import io.sparktensor.spark.catalyst.aggregate.Aggregation;
import io.sparktensor.spark.catalyst.aggregate.Aggregator;
import io.sparktensor.spark.catalyst.aggregate.Group;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.function.Argument;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Any aggregate across rows.
 *
 * <pre>{@code SELECT label, tensor_mean_agg(embedding) FROM t GROUP BY label}</pre>
 */
public final class TensorAggregate extends TypedImperativeAggregate<Group> implements Serializable {
    private static final long serialVersionUID = 1;

    private final Aggregation aggregation;
    private final Seq<Expression> children;
    private final int mutableOffset;
    private final int inputOffset;
    private transient @Nullable Aggregator aggregator;

    public TensorAggregate(Aggregation aggregation, Seq<Expression> children, int mutableOffset, int inputOffset) {
        this.aggregation = aggregation;
        this.children = children;
        this.mutableOffset = mutableOffset;
        this.inputOffset = inputOffset;
    }

    /** Returns the least size of an element of its tensors. */
    int narrowestBytes() {
        return aggregation.arguments().stream()
                .flatMap(argument -> argument.input().encodings().stream())
                .filter(encoding -> !encoding.isNumber())
                .mapToInt(encoding -> encoding.dtype().byteSize())
                .min()
                .orElse(Double.BYTES);
    }

    Encoding result() {
        return aggregation.result();
    }

    @Override
    public Group createAggregationBuffer() {
        return new Group();
    }

    /** Evaluates every argument, also after a null, as {@link PullOutAggregateArguments} expects. */
    @Override
    public Group update(Group group, InternalRow row) {
        @Nullable Object[] values = new Object[children.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = children.apply(i).eval(row);
        }
        aggregator().add(group, values);
        return group;
    }

    @Override
    public Group merge(Group group, Group other) {
        aggregator().merge(group, other);
        return group;
    }

    @Override
    public @Nullable Object eval(Group group) {
        return aggregator().result(group);
    }

    @Override
    public byte[] serialize(Group group) {
        return aggregator().write(group);
    }

    @Override
    public Group deserialize(byte[] bytes) {
        return aggregator().read(bytes);
    }

    private Aggregator aggregator() {
        if (aggregator == null) {
            aggregator = new Aggregator(aggregation);
        }
        return aggregator;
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
        return aggregation.name();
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
