package io.sparktensor.ops;

import io.sparktensor.core.NamedArgument;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A function's name and parameters. */
public record Signature(String name, List<Parameter> parameters) {
    /**
     * Puts positional arguments and {@link NamedArgument}s in the order of the parameters, without looking at their
     * values. What is left out is null.
     */
    public @Nullable Object[] arrange(@Nullable Object... arguments) {
        if (arguments.length > parameters.size()) {
            throw wrongCall("takes at most %d arguments, not %d".formatted(parameters.size(), arguments.length));
        }
        @Nullable Object[] arranged = new Object[parameters.size()];
        boolean[] given = new boolean[arranged.length];
        boolean byName = false;
        for (int i = 0; i < arguments.length; i++) {
            int position = i;
            Object value = arguments[i];
            if (value instanceof NamedArgument named) {
                position = positionIgnoringCase(named.name());
                value = named.value();
                byName = true;
            } else if (byName) {
                throw wrongCall("a positional argument follows a named one");
            }
            if (given[position]) {
                throw wrongCall(parameters.get(position).name() + " is given twice");
            }
            given[position] = true;
            arranged[position] = value;
        }
        return arranged;
    }

    /** Returns, for instance, {@code add(self, other, alpha=1)}. */
    @Override
    public String toString() {
        return parameters.stream().map(Parameter::toString).collect(Collectors.joining(", ", name + "(", ")"));
    }

    private int positionIgnoringCase(String parameter) {
        return IntStream.range(0, parameters.size())
                .filter(i -> parameters.get(i).name().equalsIgnoreCase(parameter))
                .findFirst()
                .orElseThrow(() -> wrongCall("no parameter is called " + parameter));
    }

    TensorException wrongCall(String problem) {
        return Kind.ARGUMENT.error("%s: %s; call it as %s", name, problem, this);
    }
}
