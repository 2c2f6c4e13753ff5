package io.sparktensor.spark.catalyst;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Stands in the place of a call that runs in batches, and asks the {@link BatchedRow} for its result. So Spark evaluates
 * it, and meets its error, for exactly the rows for which it would have evaluated the call.
 */
public final class BatchResult extends Expression implements Serializable {
    private static final long serialVersionUID = 1;

    private final Expression row;
    private final int call;
    private final DataType dataType;

    public BatchResult(Expression row, int call, DataType dataType) {
        this.row = row;
        this.call = call;
        this.dataType = dataType;
    }

    @Override
    public @Nullable Object eval(InternalRow input) {
        return ((BatchedRow) row.eval(input)).result(call);
    }

    @Override
    public ExprCode doGenCode(CodegenContext context, ExprCode target) {
        ExprCode source = row.genCode(context);
        return TensorExpression.unboxing(
                context, target, source.code(), source.value() + ".result(" + call + ")", dataType);
    }

    @Override
    public DataType dataType() {
        return dataType;
    }

    @Override
    public boolean nullable() {
        return true;
    }

    @Override
    public Seq<Expression> children() {
        return Seqs.of(List.of(row));
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> replacements) {
        return new BatchResult(replacements.head(), call, dataType);
    }

    @Override
    public String toString() {
        return row + "[" + call + "]";
    }

    @Override
    public int productArity() {
        return 3;
    }

    @Override
    public Object productElement(int index) {
        return List.of(row, call, dataType).get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof BatchResult;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchResult that && call == that.call && row.equals(that.row);
    }

    @Override
    public int hashCode() {
        return 31 * row.hashCode() + call;
    }
}
