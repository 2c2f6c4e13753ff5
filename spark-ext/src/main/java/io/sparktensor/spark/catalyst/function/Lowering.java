package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.ops.Distribution;
import io.sparktensor.ops.Operator;
import io.sparktensor.ops.Value;
import io.sparktensor.ops.Variable;
import io.sparktensor.program.Fusion;
import io.sparktensor.program.Node;
import io.sparktensor.spark.catalyst.encoding.ArrayEncoding;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import io.sparktensor.spark.catalyst.replay.Recorder;
import io.sparktensor.spark.catalyst.replay.Tape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lowers a formula's calls in turn. An inner result stays a node, which is what fuses the calls, but is otherwise just
 * what the next call would have read from a column.
 */
final class Lowering {
    private final Tape tape;
    private final Recorder recorder;

    Lowering(Tape tape, Recorder recorder) {
        this.tape = tape;
        this.recorder = recorder;
    }

    /** Returns each output of the last call as a {@link BoundCall.Held} or a list of them. */
    List<Object> lower(Formula formula, @Nullable Object[] values) {
        int last = formula.steps().size() - 1;
        @Nullable Object[] results = new Object[last];
        BitSet branching = branching(formula);
        for (int at = 0; ; at++) {
            Formula.Step step = formula.steps().get(at);
            BoundCall call = step.call();
            tape.enter(call.operatorName());
            try {
                List<Object> outputs = outputs(step, values, results);
                if (at == last) {
                    return held(call, outputs);
                }
                results[at] = passedOn((Value) outputs.get(0), call.results().get(0), branching.get(at));
            } catch (TensorException error) {
                throw error.at(call.operatorName());
            }
        }
    }

    /** Returns the steps whose result is read twice, and not only elementwise: each reader would compute it again. */
    private static BitSet branching(Formula formula) {
        BitSet read = new BitSet();
        BitSet readTwice = new BitSet();
        BitSet readWhole = new BitSet();
        for (Formula.Step step : formula.steps()) {
            step.origins().stream()
                    .filter(Formula.Origin::isStep)
                    .mapToInt(Formula.Origin::index)
                    .forEach(at -> {
                        (read.get(at) ? readTwice : read).set(at);
                        if (step.call().operator().distribution() != Distribution.ELEMENTWISE) {
                            readWhole.set(at);
                        }
                    });
        }
        readTwice.and(readWhole);
        return readTwice;
    }

    private List<Object> outputs(Formula.Step step, @Nullable Object[] values, @Nullable Object[] results) {
        Operator operator = step.call().operator();
        @Nullable Object[] arguments = new Object[operator.parameters().size()];
        for (int i = 0; i < step.origins().size(); i++) {
            Argument argument = step.call().arguments().get(i);
            Formula.Origin origin = step.origins().get(i);
            Object operand = (origin.isStep() ? results : values)[origin.index()];

            // BLAS and LAPACK round differently for a transposed operand.
            if (origin.isStep() && operand instanceof Value value && operator.distribution() == Distribution.MATRIX) {
                operand = new Value(recorder.dense(value.node()), value.names());
            }
            arguments[argument.position()] = operand;
        }
        List<Object> outputs = operator.lower(recorder, arguments);
        requireFits(outputs, step.call().results());
        return outputs;
    }

    private Object passedOn(Value value, Encoding encoding, boolean branches) {
        Node node = value.node().to(encoding.dtype());
        if (encoding.isNumber()) {
            return new Variable(recorder.materialize(Leaf.widened(node)));
        }
        // A division by zero must be found, whatever the next call reads.
        return new Value(
                branches || Fusion.of(node).program().canFail() ? recorder.materialize(node) : node, value.names());
    }

    private List<Object> held(BoundCall call, List<Object> outputs) {
        List<Object> held = new ArrayList<>();
        for (Object output : outputs) {
            DType dtype = call.results().get(held.size()).dtype();
            List<BoundCall.Held> tensors = values(output)
                    .map(value ->
                            new BoundCall.Held(recorder.compute(value.node().to(dtype)), value.names()))
                    .toList();
            held.add(output instanceof List ? tensors : tensors.get(0));
        }
        return held;
    }

    private static void requireFits(List<Object> outputs, List<Encoding> encodings) {
        long total = 0;
        List<Shape> shapes = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            Encoding encoding = encodings.get(i);
            for (Value value : values(outputs.get(i)).toList()) {
                Shape shape = ValueLimit.require(value.node().shape());
                if (encoding instanceof ArrayEncoding && shape.rank() != encoding.rank()) {
                    throw Kind.SHAPE.error(
                            "a result of shape %s does not fit arrays of depth %d; pass structs",
                            shape, encoding.rank());
                }
                total += encoding instanceof ArrayEncoding ? ArrayEncoding.weight(shape) : shape.count();
                shapes.add(shape);
            }
        }
        if (total > ValueLimit.MAX_ELEMENTS) {
            throw ValueLimit.exceededBy(
                    shapes.size() == 1
                            ? "shape " + shapes.get(0) + ", as nested arrays,"
                            : "the sum of shapes " + shapes);
        }
    }

    private static Stream<Value> values(Object output) {
        return (output instanceof List<?> list ? list.stream() : Stream.of(output)).map(Value.class::cast);
    }
}
