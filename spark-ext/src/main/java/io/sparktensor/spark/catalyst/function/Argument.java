package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.TensorException;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import java.io.Serializable;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** An argument that a call was given, with its parameter's name and position. */
public record Argument(String name, int position, boolean required, Input input) implements Serializable {
    /** As {@link Input#read}, with this argument's name in errors. */
    public @Nullable Object read(Object value, ReadBuffer buffer) {
        try {
            if (value instanceof ConstantValue constant) {
                return input instanceof Input.One ? constant.tensor() : input.read(constant.toSql(), buffer);
            }
            return input.read(value, buffer);
        } catch (TensorException error) {
            throw error.at(name);
        }
    }

    /** Reads a row's values, each with the buffer of its index, and returns them at their parameters' positions. */
    public static @Nullable Object[] readAll(
            List<Argument> arguments, @Nullable Object[] values, int places, IntFunction<ReadBuffer> buffers) {
        @Nullable Object[] read = new Object[places];
        for (int i = 0; i < values.length; i++) {
            Argument argument = arguments.get(i);
            read[argument.position()] = values[i] == null ? null : argument.read(values[i], buffers.apply(i));
        }
        return read;
    }

    /** Returns a call as SQL, with names from the first parameter that was left out on. */
    public static String describe(String function, List<Argument> arguments, List<String> values) {
        StringJoiner call = new StringJoiner(", ", function + "(", ")");
        for (int i = 0; i < arguments.size(); i++) {
            Argument argument = arguments.get(i);
            call.add((argument.position() == i ? "" : argument.name() + " => ") + values.get(i));
        }
        return call.toString();
    }
}
