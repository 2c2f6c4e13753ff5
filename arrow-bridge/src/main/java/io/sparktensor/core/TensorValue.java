package io.sparktensor.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What local, lazy and distributed tensors have in common, beneath their operator methods.
 *
 * @param <T> the kind of tensor, which operators also return
 */
public interface TensorValue<T> extends Operand {
    DType dtype();

    Shape shape();

    /** Returns the names of the dimensions, or an empty list if they have none. */
    List<String> names();

    /** Returns this tensor with one name for each dimension, or with none. */
    T withNames(String... names);

    /**
     * Calls any operator by its PyTorch name, and gives tensors of this kind. This tensor is no argument unless it
     * is listed: {@code x.call("add", x, 1)}. Arguments left off the end take their defaults.
     *
     * @return the outputs; each is a tensor, a list of tensors or a boolean
     */
    List<Object> call(String operator, @Nullable Object... arguments);
}
