package io.sparktensor.program;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A graph of nodes, and some of the reductions that it reads, as stages, with the source of each of their inputs. */
public record StagedFusion(Stages stages, List<Source> sources) {
    /** Further reductions stay sources, which bounds recursion and the values that a block holds at once. */
    private static final int MOST_REDUCTIONS = 12;

    /** How a source is made from a value. */
    public record Definition(Node value, Reducing reducing) {}

    /**
     * Fuses everything below a node. A value is computed once, also if several stages read it.
     *
     * @param definitions for a source that the stages should compute, its reduction of a value of the root's shape
     */
    public static StagedFusion of(Node root, Function<Source, @Nullable Definition> definitions) {
        Graph graph = new Graph(definitions);
        graph.values.add(new Value(root.dtype(), root.shape(), End.RESULT, List.of(graph.add(root)), true));
        return new StagedFusion(new Splitter(graph.values, graph.sources.size()).stages(), List.copyOf(graph.sources));
    }

    private enum End {
        RESULT
    }

    /** An input, a constant, a {@link Primitive}, a {@link Reducing} or the result. */
    private record Value(DType dtype, Shape shape, Object kind, List<Integer> operands, boolean afterReduction) {}

    /** Numbers the values, operands first, and equal ones alike. */
    private static final class Graph {
        final List<Value> values = new ArrayList<>();
        final List<Source> sources = new ArrayList<>();
        private final Function<Source, @Nullable Definition> definitions;
        private final Map<Value, Integer> numbers = new HashMap<>();
        private final IdentityHashMap<Source, Integer> ofSources = new IdentityHashMap<>();
        private int reductions;

        Graph(Function<Source, @Nullable Definition> definitions) {
            this.definitions = definitions;
        }

        int add(Node node) {
            Fusion fusion = Fusion.of(node);
            List<Integer> own = new ArrayList<>();
            for (Program.Instruction instruction : fusion.program().instructions()) {
                if (instruction instanceof Program.Input input) {
                    own.add(add(fusion.sources().get(input.index())));
                } else if (instruction instanceof Program.Apply apply) {
                    own.add(add(apply, apply.operands().stream().map(own::get).toList()));
                } else {
                    own.add(number(new Value(instruction.dtype(), Shape.of(), instruction, List.of(), false)));
                }
            }
            return own.get(own.size() - 1);
        }

        private int add(Program.Apply apply, List<Integer> operands) {
            Shape shape =
                    operands.stream().map(operand -> values.get(operand).shape).reduce(Shape.of(), Shape::broadcast);
            boolean afterReduction = operands.stream().anyMatch(operand -> values.get(operand).afterReduction);
            return number(new Value(apply.dtype(), shape, apply.primitive(), operands, afterReduction));
        }

        private int add(Source source) {
            Integer known = ofSources.get(source);
            if (known != null) {
                return known;
            }
            Definition definition = reductions < MOST_REDUCTIONS ? definitions.apply(source) : null;
            Value value;
            if (definition == null) {
                value = new Value(
                        source.dtype(),
                        source.shape(),
                        new Program.Input(source.dtype(), sources.size()),
                        List.of(),
                        false);
                sources.add(source);
            } else {
                reductions++;
                value = new Value(
                        source.dtype(), source.shape(), definition.reducing, List.of(add(definition.value)), true);
            }
            int number = number(value);
            ofSources.put(source, number);
            return number;
        }

        private int number(Value value) {
            return numbers.computeIfAbsent(value, unused -> {
                values.add(value);
                return values.size() - 1;
            });
        }
    }

    /** Ends a stage at each reduction, at each value that several stages read, and where a result for each row spreads. */
    private static final class Splitter {
        private final List<Value> values;
        private final int inputCount;

        /** For each value, that which ends its stage. */
        private final int[] ends;

        /** For each input and each end of a stage, its number among the tensors that stages read. */
        private final int[] slots;

        Splitter(List<Value> values, int inputCount) {
            this.values = values;
            this.inputCount = inputCount;
            this.ends = new int[values.size()];
            this.slots = new int[values.size()];
            Arrays.fill(ends, -1);
            for (int reader = ends.length - 1; reader >= 0; reader--) {
                Value value = values.get(reader);
                if (!(value.kind instanceof Primitive)) {
                    ends[reader] = reader;
                }
                for (int operand : value.operands) {
                    Value read = values.get(operand);
                    boolean spreads = read.afterReduction && read.shape.count() < value.shape.count();
                    boolean shared = ends[operand] >= 0 && ends[operand] != ends[reader];
                    ends[operand] = spreads || shared ? operand : ends[reader];
                }
            }
        }

        Stages stages() {
            List<Stages.Stage> stages = new ArrayList<>();
            for (int number = 0; number < ends.length; number++) {
                Object kind = values.get(number).kind;
                if (kind instanceof Program.Input input) {
                    slots[number] = input.index();
                } else if (ends[number] == number && !(kind instanceof Program.Constant)) {
                    slots[number] = inputCount + stages.size();
                    stages.add(new StageWriter(number).stage());
                }
            }
            return new Stages(stages);
        }

        private final class StageWriter {
            private final int end;
            private final List<Program.Instruction> instructions = new ArrayList<>();
            private final List<Integer> inputs = new ArrayList<>();
            private final Map<Integer, Integer> written = new HashMap<>();

            StageWriter(int end) {
                this.end = end;
            }

            Stages.Stage stage() {
                Value last = values.get(end);
                boolean whole = !(last.kind instanceof Primitive);
                write(whole ? last.operands.get(0) : end);
                return new Stages.Stage(
                        new Program(instructions),
                        inputs,
                        whole,
                        last.kind instanceof Reducing reducing ? reducing : null);
            }

            private int write(int number) {
                Integer known = written.get(number);
                if (known != null) {
                    return known;
                }
                Value value = values.get(number);
                if (value.kind instanceof Program.Constant constant) {
                    instructions.add(constant);
                } else if (ends[number] == end && value.kind instanceof Primitive primitive) {
                    List<Integer> operands = new ArrayList<>();
                    for (int operand : value.operands) {
                        operands.add(write(operand));
                    }
                    instructions.add(new Program.Apply(value.dtype, primitive, operands));
                } else {
                    instructions.add(new Program.Input(value.dtype, inputs.size()));
                    inputs.add(slots[number]);
                }
                written.put(number, instructions.size() - 1);
                return instructions.size() - 1;
            }
        }
    }
}
