package io.sparktensor.core;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Types the outputs of {@link TensorValue#call} for the operator methods. */
final class Calls {
    private Calls() {}

    /** Calls an operator whose first argument is the receiver, and returns its only output. */
    static <T> T on(TensorValue<T> self, String operator, @Nullable Object... rest) {
        return tensor(self, all(self, operator, rest), 0);
    }

    /** Calls an operator whose first argument is the receiver, and returns all its outputs. */
    static List<Object> all(TensorValue<?> self, String operator, @Nullable Object... rest) {
        return self.call(operator, prepend(self, rest));
    }

    static @Nullable Object[] prepend(Object first, @Nullable Object[] rest) {
        Object[] all = new Object[rest.length + 1];
        all[0] = first;
        System.arraycopy(rest, 0, all, 1, rest.length);
        return all;
    }

    /** Calls an operator that takes the receiver elsewhere than first, and returns its only output. */
    static <T> T with(TensorValue<T> self, String operator, @Nullable Object... arguments) {
        return tensor(self, self.call(operator, arguments), 0);
    }

    static boolean test(TensorValue<?> self, String operator, @Nullable Object... rest) {
        return (Boolean) all(self, operator, rest).get(0);
    }

    @SuppressWarnings({"unchecked", "UnusedVariable"}) // the receiver fixes the kind of tensor that a call returns
    static <T> T tensor(TensorValue<T> self, List<Object> outputs, int index) {
        return (T) outputs.get(index);
    }

    @SuppressWarnings({"unchecked", "UnusedVariable"}) // as above
    static <T> List<T> tensors(TensorValue<T> self, List<Object> outputs, int index) {
        return (List<T>) outputs.get(index);
    }
}
