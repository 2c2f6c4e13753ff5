package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.ops.Value;
import io.sparktensor.ops.Variable;
import io.sparktensor.program.Node;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One thread's reader of one of a formula's values. */
final class Leaf {
    private final String operator;
    private final Argument argument;
    private final boolean constant;
    private final ReadBuffer buffer = new ReadBuffer();
    private @Nullable Object current;

    Leaf(String operator, Argument argument, boolean constant) {
        this.operator = operator;
        this.argument = argument;
        this.constant = constant;
    }

    /** Moves on to a row's value, and returns what it means. A constant is read once. */
    @Nullable
    Object read(@Nullable Object value) {
        if (current == null || !constant) {
            try {
                current = value == null ? null : argument.read(value, buffer);
            } catch (TensorException error) {
                throw error.at(operator);
            }
        }
        return current;
    }

    /** Returns all that a lowering sees of the current value: shapes and names, or an option itself. */
    @Nullable
    Object signature() {
        if (constant) {
            return null;
        }
        if (current instanceof Tensor tensor) {
            return signature(tensor);
        }
        return current != null && argument.input() instanceof Input.Many
                ? tensors().stream().map(Leaf::signature).toList()
                : current;
    }

    Optional<Tensor> constantTensor() {
        return constant && current instanceof Tensor tensor ? Optional.of(tensor) : Optional.empty();
    }

    /** Adds the current value's tensors to the inputs of a recording, unless they are constant. */
    void addTo(List<Tensor> inputs) {
        if (constant || current == null) {
            return;
        }
        if (current instanceof Tensor tensor) {
            inputs.add(unnamed(tensor));
        } else if (argument.input() instanceof Input.Many) {
            tensors().forEach(tensor -> inputs.add(unnamed(tensor)));
        }
    }

    /** Returns the current value as an operator takes it, given nodes for what {@link #addTo} added. */
    @Nullable
    Object operand(Iterator<Node> inputs) {
        if (current instanceof Tensor tensor) {
            return operand(tensor, argument.input().encodings().get(0), inputs);
        }
        if (current == null || !(argument.input() instanceof Input.Many many)) {
            return current;
        }
        List<Object> operands = new ArrayList<>();
        for (Tensor tensor : tensors()) {
            operands.add(operand(tensor, many.encoding(operands.size()), inputs));
        }
        return operands;
    }

    /** Returns a node of rank 0 as a {@link Variable} holds it. */
    static Node widened(Node number) {
        return number.dtype().isInteger() ? number.to(DType.INT64) : number;
    }

    private Object operand(Tensor tensor, Encoding encoding, Iterator<Node> inputs) {
        if (encoding.isNumber()) {
            boolean literal = !(argument.input() instanceof Input.One one && one.doubleColumn());
            return constant && literal
                    ? tensor.get()
                    : new Variable(widened(constant ? Node.of(tensor) : inputs.next()));
        }
        return new Value(constant ? Node.of(unnamed(tensor)) : inputs.next(), tensor.names());
    }

    private List<Tensor> tensors() {
        return ((List<?>) Objects.requireNonNull(current))
                .stream().map(Tensor.class::cast).toList();
    }

    private static Object signature(Tensor tensor) {
        return tensor.names().isEmpty() ? tensor.shape() : List.of(tensor.shape(), tensor.names());
    }

    private static Tensor unnamed(Tensor tensor) {
        return tensor.names().isEmpty() ? tensor : tensor.withNames();
    }
}
