package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.TensorPrinter;
import io.sparktensor.core.Views;
import io.sparktensor.spark.catalyst.encoding.ArrayEncoding;
import io.sparktensor.spark.catalyst.encoding.Bytes;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import io.sparktensor.spark.catalyst.encoding.StructEncoding;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A call that builds, opens or prints a tensor.
 *
 * @param target the encoding of the result, unless that is text or bytes
 */
public record Conversion(
        Purpose purpose,
        boolean lenient,
        List<Argument> arguments,
        @Nullable Encoding target) implements RowFunction {
    /** The functions. */
    public enum Purpose {
        BUILD("tensor"),
        SHAPE("tensor_shape"),
        DATA("tensor_data"),
        FORMAT("tensor_format"),
        VECTOR("tensor_to_vector"),
        ITEM("tensor_item"),
        ARRAY("tensor_to_array"),
        FROM_BYTES("tensor_from_bytes"),
        TO_BYTES("tensor_to_bytes");

        private final String function;

        Purpose(String function) {
            this.function = function;
        }

        public String function(boolean lenient) {
            return (lenient ? TRY : "") + function;
        }
    }

    /** The most parameters that any of the functions has. */
    private static final int PLACES = 5;

    /** Returns the encoding of the first argument. */
    public Encoding source() {
        return arguments.get(0).input().encodings().get(0);
    }

    @Override
    public String name() {
        return purpose.function(lenient);
    }

    @Override
    public DataType dataType() {
        return result().map(Encoding::writtenType)
                .orElse(purpose == Purpose.TO_BYTES ? DataTypes.BinaryType : DataTypes.StringType);
    }

    @Override
    public Optional<Encoding> result() {
        return Optional.ofNullable(target);
    }

    @Override
    public String describe(List<String> values) {
        return Argument.describe(name(), arguments, values);
    }

    @Override
    public Body newBody(boolean[] constant) {
        ReadBuffer buffer = new ReadBuffer();
        Optional<Encoding> result = result();
        return values -> {
            if (values[0] == null) {
                return null;
            }
            try {
                return convert(Argument.readAll(arguments, values, PLACES, unused -> buffer), result);
            } catch (TensorException error) {
                throw error.at(name());
            }
        };
    }

    /** Returns the printer for the arguments of {@code tensor_format}, by position. */
    public static TensorPrinter printer(@Nullable Object[] given) {
        TensorPrinter printer = TensorPrinter.standard();
        printer = given[1] instanceof Scalar digits ? printer.precision(saturated(digits)) : printer;
        printer = given[2] instanceof String separator ? printer.separator(separator) : printer;
        printer = given[3] instanceof Scalar width ? printer.width(saturated(width)) : printer;
        return given[4] instanceof String dtype ? printer.as(DType.named(dtype)) : printer;
    }

    private Object convert(@Nullable Object[] given, Optional<Encoding> result) {
        Tensor tensor = given[0] instanceof byte[] bytes
                ? Bytes.read(result.orElseThrow().dtype(), bytes)
                : (Tensor) Objects.requireNonNull(given[0]);
        return switch (purpose) {
            case BUILD -> result.orElseThrow().write(named(shaped(tensor, given[1]), given[2]));
            case VECTOR -> result.orElseThrow().write(tensor);
            case ITEM -> result.orElseThrow().write(item(tensor));
            case ARRAY -> nested(tensor, result.orElseThrow());
            case FROM_BYTES -> nested(shaped(tensor, given[2]), result.orElseThrow());
            case TO_BYTES -> Bytes.write(tensor);
            case SHAPE -> StructEncoding.writeShape(tensor.shape());
            case DATA ->
                result.orElseThrow()
                        .write(Views.reshape(tensor, Shape.of(tensor.shape().count())));
            case FORMAT -> UTF8String.fromString(printer(given).print(tensor));
        };
    }

    private static Tensor item(Tensor tensor) {
        if (tensor.shape().count() != 1) {
            throw Kind.SHAPE.error("only a tensor of one element is a number, not shape %s", tensor.shape());
        }
        return Views.reshape(tensor, Shape.of());
    }

    private static Object nested(Tensor tensor, Encoding encoding) {
        Shape shape = tensor.shape();
        if (encoding instanceof ArrayEncoding && shape.rank() != encoding.rank()) {
            throw Kind.SHAPE.error(
                    "shape %s does not fit arrays of depth %d; pass rank => %d", shape, encoding.rank(), shape.rank());
        }
        if (encoding instanceof ArrayEncoding && ArrayEncoding.weight(shape) > ValueLimit.MAX_ELEMENTS) {
            throw ValueLimit.exceededBy("shape " + shape + ", as nested arrays,");
        }
        return encoding.write(tensor);
    }

    private static Tensor shaped(Tensor data, @Nullable Object shape) {
        if (shape == null) {
            return data;
        }
        List<?> items = listed(shape);
        long[] sizes = new long[items.size()];
        Arrays.setAll(sizes, axis -> ((Scalar) items.get(axis)).asLong());
        long count = data.shape().count();
        double filled = 1;
        int open = -1;
        for (int axis = 0; axis < sizes.length; axis++) {
            if (sizes[axis] == -1 && open < 0) {
                open = axis;
            } else {
                filled *= sizes[axis] < 0 ? Double.NaN : (double) sizes[axis];
            }
        }
        if (open < 0 ? filled != count : count % filled != 0) {
            throw Kind.SHAPE.error("data of shape %s does not fill shape %s", data.shape(), items);
        }
        if (open >= 0) {
            sizes[open] = count / (long) filled;
        }
        return Views.reshape(data, ValueLimit.require(Shape.of(sizes)));
    }

    private static Tensor named(Tensor tensor, @Nullable Object names) {
        return names == null
                ? tensor
                : tensor.withNames(listed(names).stream().map(String::valueOf).toArray(String[]::new));
    }

    private static List<?> listed(Object option) {
        return option instanceof List<?> list ? list : List.of(option);
    }

    private static int saturated(Scalar integer) {
        return (int) integer.asDouble();
    }
}
