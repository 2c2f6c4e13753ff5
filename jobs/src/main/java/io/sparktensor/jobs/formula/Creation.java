package io.sparktensor.jobs.formula;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Tensors;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The functions of a formula that make a tensor from nothing. Floats are float64. */
final class Creation {
    private static final Map<String, String> SIGNATURES = Map.of(
            "zeros", "zeros(shape)",
            "ones", "ones(shape)",
            "rand", "rand(shape, seed)",
            "randn", "randn(shape, seed)",
            "eye", "eye(size)",
            "arange", "arange(end)");
    static final Set<String> NAMES = SIGNATURES.keySet();

    private Creation() {}

    static DistributedTensor create(SparkSession spark, String name, List<@Nullable Object> arguments) {
        if (arguments.size() != (name.startsWith("rand") ? 2 : 1)) {
            throw wrongCall(name);
        }
        Object first = arguments.get(0);
        return switch (name) {
            case "zeros" ->
                Tensors.zeros(spark, DType.FLOAT64, shape(name, first).toArray());
            case "ones" -> Tensors.ones(spark, DType.FLOAT64, shape(name, first).toArray());
            case "rand" -> Tensors.rand(spark, DType.FLOAT64, shape(name, first), integer(name, arguments.get(1)));
            case "randn" -> Tensors.randn(spark, DType.FLOAT64, shape(name, first), integer(name, arguments.get(1)));
            case "eye" -> Tensors.eye(spark, DType.FLOAT64, integer(name, first));
            default -> Tensors.arange(spark, integer(name, first));
        };
    }

    private static Shape shape(String name, @Nullable Object value) {
        return value instanceof List<?> sizes
                ? Shape.of(sizes.stream().mapToLong(size -> integer(name, size)).toArray())
                : Shape.of(integer(name, value));
    }

    private static long integer(String name, @Nullable Object value) {
        if (value instanceof Integer || value instanceof Long) {
            return ((Number) value).longValue();
        }
        throw wrongCall(name);
    }

    private static TensorException wrongCall(String name) {
        return Values.mistake("call it as %s, with integers; a shape is written (3, 4)", SIGNATURES.get(name));
    }
}
