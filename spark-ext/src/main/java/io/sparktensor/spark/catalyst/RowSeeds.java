package io.sparktensor.spark.catalyst;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A seed for each row, which a retried task draws again as it does for {@code rand}. In a stream Spark gives each use of
 * {@code rand} a seed of its own; the uses of this one stay alike, and the number of the stream's batch is mixed in.
 */
public final class RowSeeds extends Expression implements Nondeterministic, Serializable {
    private static final long serialVersionUID = 1;

    private final long start;
    private transient @Nullable SplittableRandom generator;

    public RowSeeds(long start) {
        this.start = start;
    }

    /** Returns the generator of a partition. Generated code calls this too. */
    public static SplittableRandom generator(long start, int partition) {
        TaskContext task = TaskContext.get();
        String batch = task == null ? null : task.getLocalProperty("streaming.sql.batchId");
        return new SplittableRandom(
                XXH64.hashLong(batch == null ? -1 : Long.parseLong(batch), XXH64.hashInt(partition, start)));
    }

    @Override
    public void initializeInternal(int partition) {
        generator = generator(start, partition);
    }

    @Override
    public Object evalInternal(InternalRow row) {
        return Objects.requireNonNull(generator).nextLong();
    }

    @Override
    public ExprCode doGenCode(CodegenContext context, ExprCode target) {
        String state = context.addMutableState(SplittableRandom.class.getName(), "seeds", name -> "", false, true);
        context.addPartitionInitializationStatement(
                "%s = %s.generator(%sL, partitionIndex);".formatted(state, RowSeeds.class.getName(), start));
        return target.copy(
                TensorExpression.block("long %s = %s.nextLong();".formatted(target.value(), state)),
                FalseLiteral$.MODULE$,
                target.value());
    }

    @Override
    public DataType dataType() {
        return DataTypes.LongType;
    }

    @Override
    public Object eval(InternalRow row) {
        return evalInternal(row);
    }

    @Override
    public boolean deterministic() {
        return false;
    }

    @Override
    public boolean stateful() {
        return true;
    }

    @Override
    public boolean nullable() {
        return false;
    }

    // The field of Scala's trait, for which the generator stands.
    @Override
    public boolean org$apache$spark$sql$catalyst$expressions$Nondeterministic$$initialized() {
        return generator != null;
    }

    @Override
    public void org$apache$spark$sql$catalyst$expressions$Nondeterministic$$initialized_$eq(boolean initialized) {}

    @Override
    public Seq<Expression> children() {
        return Seqs.of(List.of());
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> none) {
        return new RowSeeds(start);
    }

    @Override
    public String prettyName() {
        return "rand";
    }

    @Override
    public String sql() {
        return "rand()";
    }

    @Override
    public int productArity() {
        return 1;
    }

    @Override
    public Object productElement(int index) {
        return start;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof RowSeeds;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowSeeds that && start == that.start;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(start);
    }
}
