package io.sparktensor.jobs.verify;

import io.sparktensor.core.Tensor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call and its expected outcome. A value is a tensor, a long, a double, a boolean, a string, null or a list.
 *
 * @param check the rule that judges the outcome, or null for a call that is only run
 * @param error the kind of error that is expected, if any
 */
record Case(
        String id,
        String operator,
        List<@Nullable Object> arguments,
        @Nullable String check,
        double relativeTolerance,
        double absoluteTolerance,
        List<Object> expected,
        @Nullable String error) {
    Tensor tensorArgument(int position) {
        return (Tensor) Objects.requireNonNull(arguments.get(position));
    }

    boolean flagArgument(int position) {
        return Objects.equals(arguments.get(position), true);
    }
}
