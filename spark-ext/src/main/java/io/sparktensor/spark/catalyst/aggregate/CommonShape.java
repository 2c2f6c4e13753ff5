package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The shape and names that all tensors of a group must have, which the first one sets. */
final class CommonShape {
    private @Nullable Shape shape;
    private List<String> names = List.of();

    boolean isUnset() {
        return shape == null;
    }

    /** Refuses a tensor that differs from the earlier ones; an unnamed one goes with any names. */
    void require(Tensor tensor) {
        if (shape != null && !shape.equals(tensor.shape())) {
            throw Kind.SHAPE.error("t has shape %s in one row and shape %s in another", shape, tensor.shape());
        }
        shape = tensor.shape();
        if (names.isEmpty()) {
            names = tensor.names();
        } else if (!tensor.names().isEmpty() && !names.equals(tensor.names())) {
            throw Kind.DIM.error("t has the names %s in one row and %s in another", names, tensor.names());
        }
    }

    Tensor wrap(double[] values) {
        return wrap(DType.FLOAT64, values);
    }

    Tensor wrap(long[] values) {
        return wrap(DType.INT64, values);
    }

    private Tensor wrap(DType dtype, Object values) {
        Tensor tensor = Storage.wrap(dtype, Objects.requireNonNull(shape), values);
        return names.isEmpty() ? tensor : tensor.withNames(names.toArray(String[]::new));
    }
}
