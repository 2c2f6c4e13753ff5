package io.sparktensor.spark.catalyst;

import static io.sparktensor.spark.catalyst.SqlFunction.optional;
import static io.sparktensor.spark.catalyst.SqlFunction.required;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.ops.Parameter;
import io.sparktensor.ops.Signature;
import io.sparktensor.spark.catalyst.encoding.Bytes;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** The functions that make a {@link ConstantTensor} while a query is analyzed. */
final class ConstantFunctions {
    /** Takes BINARY, which no type of the operators' parameters stands for. */
    static final Parameter BYTES = required("bytes", Parameter.Type.TEXT);

    static final SqlFunction FROM_BYTES = new SqlFunction(
            new Signature(
                    "tensor_constant",
                    List.of(
                            BYTES,
                            required("dtype", Parameter.Type.DTYPE),
                            required("shape", Parameter.Type.INTEGERS),
                            optional("names", Parameter.Type.DIMS, null))),
            "A broadcast tensor of constant little-endian bytes in row-major order.",
            "SELECT %s(X'01020304', 'int8', [2, 2])",
            ConstantFunctions::decode);

    static final Signature LOAD = new Signature(
            "tensor_load",
            List.of(required("path", Parameter.Type.TEXT), optional("dtype", Parameter.Type.DTYPE, null)));

    private ConstantFunctions() {}

    static SqlFunction load(Function<String, StoredTensor> files) {
        return new SqlFunction(
                LOAD,
                "The tensor in a file, read when the query is analyzed and broadcast.",
                "SELECT %s('weights.npy', 'float32')",
                binding -> {
                    Optional<DType> dtype =
                            binding.has(1) ? Optional.of(DType.named((String) option(binding, 1))) : Optional.empty();
                    StoredTensor stored = files.apply((String) option(binding, 0));
                    ValueLimit.require(stored.shape());
                    Tensor values = stored.values().get();
                    return ConstantTensor.of(dtype.map(values::to).orElse(values));
                });
    }

    private static Expression decode(Binding binding) {
        Expression given = binding.expression(0);
        if (!given.foldable() || !(Knowledge.value(given) instanceof byte[] bytes)) {
            throw Kind.ARGUMENT.error("bytes must be a constant of type BINARY");
        }
        DType dtype = DType.named((String) option(binding, 1));
        Shape shape = ValueLimit.require(Shape.of(listed(option(binding, 2))
                .mapToLong(size -> ((Scalar) size).asLong())
                .toArray()));
        if (bytes.length != shape.count() * dtype.byteSize()) {
            throw Kind.SHAPE.error("%d bytes do not fill shape %s of %s", bytes.length, shape, dtype);
        }
        Tensor tensor = Views.reshape(Bytes.read(dtype, bytes), shape);
        return ConstantTensor.of(
                binding.has(3)
                        ? tensor.withNames(
                                listed(option(binding, 3)).map(String::valueOf).toArray(String[]::new))
                        : tensor);
    }

    static Object option(Binding binding, int position) {
        return binding.constant(position)
                .orElseThrow(() -> Kind.ARGUMENT.error("%s must be a constant, and not null", binding.name(position)));
    }

    private static Stream<?> listed(Object option) {
        return option instanceof List<?> list ? list.stream() : Stream.of(option);
    }
}
