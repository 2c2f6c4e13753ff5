package io.sparktensor.core;

import org.jspecify.annotations.Nullable;

/** An argument of {@link TensorValue#call} that is passed by name: {@code x.call("var", x, named("keepdim", true))}. */
public record NamedArgument(String name, @Nullable Object value) {
    public static NamedArgument named(String name, @Nullable Object value) {
        return new NamedArgument(name, value);
    }
}
