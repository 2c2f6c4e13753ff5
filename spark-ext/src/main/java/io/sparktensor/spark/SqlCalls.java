package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.NamedArgument;
import io.sparktensor.core.Operand;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.ops.Parameter;
import io.sparktensor.ops.Signature;
import io.sparktensor.spark.catalyst.ConstantTensor;
import io.sparktensor.spark.catalyst.SqlFunctions;
import io.sparktensor.spark.catalyst.encoding.Bytes;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Turns Java values into a call of a SQL function by name, which is all that Spark Connect can send. */
final class SqlCalls {
    private SqlCalls() {}

    static Column withOptions(String function, @Nullable Object[] options, @Nullable Object... required) {
        // A lone null or array of names arrives as the varargs array itself.
        boolean isOneValue = options == null || options.getClass() != Object[].class;
        Stream<?> rest = isOneValue ? Stream.of((Object) options) : Arrays.stream(options);
        return of(function, Stream.concat(Arrays.stream(required), rest).toArray());
    }

    /** A column cannot hold a named argument, so those are put in their places, with nulls for the absent ones between. */
    static Column of(String function, @Nullable Object... arguments) {
        Signature signature = SqlFunctions.signature(function);
        int seed = signature.parameters().stream().map(Parameter::name).toList().indexOf("seed");
        boolean anyNamed = Arrays.stream(arguments).anyMatch(NamedArgument.class::isInstance);
        @Nullable Object[] placed = anyNamed || seed >= 0 ? signature.arrange(arguments) : arguments;
        if (seed >= 0 && placed[seed] == null) {
            // Fixed now, so that all uses of the column draw alike.
            placed[seed] = functions.rand();
        }
        Column[] columns = new Column[placed.length];
        Arrays.setAll(
                columns,
                i -> placed[i] instanceof List<?> list && takesTensors(function, i) ? struct(list) : column(placed[i]));
        return functions.call_function(function, columns);
    }

    static Column constant(Tensor tensor) {
        // By name, because a Spark Connect client lacks the class.
        if (SparkSession.getActiveSession()
                .exists(session -> session.getClass().getName().contains(".classic."))) {
            return ConstantTensor.column(tensor);
        }

        return functions.call_function(
                "tensor_constant",
                functions.lit(Bytes.write(tensor)),
                column(tensor.dtype()),
                column(tensor.shape()),
                column(tensor.names().isEmpty() ? null : tensor.names()));
    }

    private static boolean takesTensors(String function, int position) {
        List<Parameter> parameters = SqlFunctions.signature(function).parameters();
        return position < parameters.size() && parameters.get(position).type() == Parameter.Type.OPERANDS;
    }

    /** An array would convert the tensors to one type by Spark's rules, and not by PyTorch's. */
    private static Column struct(List<?> tensors) {
        return functions.struct(IntStream.range(0, tensors.size())
                .mapToObj(i -> column(tensors.get(i)).as("t" + i))
                .toArray(Column[]::new));
    }

    private static Column column(@Nullable Object value) {
        if (value instanceof Tensor tensor) {
            return constant(tensor);
        }
        if (value instanceof Shape shape) {
            return column(shape.toArray());
        }
        if (value instanceof Scalar scalar) {
            return scalar.dtype() == DType.BOOL
                    ? functions.lit(scalar.asBoolean())
                    : scalar.dtype().isFloating() ? functions.lit(scalar.asDouble()) : functions.lit(scalar.asLong());
        }
        if (value instanceof Operand) {
            throw Kind.ARGUMENT.error("only a local tensor can be a constant in a column function; collect it first");
        }
        if (value instanceof scala.collection.Seq<?> items) {
            return column(CollectionConverters.asJava(items));
        }
        if (value != null && value.getClass().isArray()) {
            return column(IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> Array.get(value, i))
                    .toList());
        }
        if (value instanceof List<?> items) {
            return functions.array(items.stream().map(SqlCalls::column).toArray(Column[]::new));
        }
        return functions.lit(value instanceof DType dtype ? dtype.toString() : value);
    }
}
