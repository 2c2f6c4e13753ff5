package io.sparktensor.spark.catalyst.replay;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.program.Node;
import io.sparktensor.program.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** A {@link Recording} in the making. It runs each step at once, and keeps those that depend on the inputs. */
public final class Tape {
    private final List<Tensor> registers = new ArrayList<>();
    private final BitSet varying = new BitSet();
    private final List<Recording.Step> steps = new ArrayList<>();
    private final IdentityHashMap<Source, Integer> sources = new IdentityHashMap<>();
    private String operator = "";
    private long guardedElements;

    /** Starts with the inputs in the first registers. */
    public Tape(List<Tensor> inputs) {
        registers.addAll(inputs);
        varying.set(0, inputs.size());
    }

    /** Names the operator that the following steps belong to. */
    public void enter(String name) {
        operator = name;
    }

    /** Returns a node that reads a register. */
    public Node node(int register) {
        Source source = new Source.Local(registers.get(register));
        sources.put(source, register);
        return Node.of(source);
    }

    /** Returns what the registers hold for the inputs that this was started with. */
    public Tensor[] registers() {
        return registers.toArray(Tensor[]::new);
    }

    public Recording finish() {
        Tensor[] constants = new Tensor[registers.size()];
        long held = guardedElements;
        for (int i = varying.nextClearBit(0); i < constants.length; i = varying.nextClearBit(i + 1)) {
            constants[i] = registers.get(i);
            held += constants[i].shape().count();
        }
        return new Recording(constants, steps, held);
    }

    Tensor tensor(int register) {
        return registers.get(register);
    }

    /** A source that no step made is a constant of the lowering. */
    int register(Source source) {
        return sources.computeIfAbsent(
                source, unused -> constant(((Source.Portable) source).read(Window.whole(source.shape()))));
    }

    int constant(Tensor tensor) {
        registers.add(tensor);
        return registers.size() - 1;
    }

    /** Runs a step, and returns the register of its first output. */
    int run(Recording.Action action, int... inputs) {
        int first = registers.size();
        List<Tensor> operands = Arrays.stream(inputs).mapToObj(registers::get).toList();
        registers.addAll(Objects.requireNonNull(action.run(operands)));
        if (Arrays.stream(inputs).anyMatch(varying::get)) {
            varying.set(first, registers.size());
            steps.add(new Recording.Step(operator, action, inputs, first));
        }
        return first;
    }

    /** Returns a copy of a register, and ends any replay in which it holds other values. */
    Tensor guardValues(int register) {
        Tensor seen = Storage.copy(tensor(register));
        guardedElements += seen.shape().count();
        guard(register, seen::equals);
        return seen;
    }

    /** Ends any replay in which a register has another shape. */
    void guardShape(int register) {
        Shape seen = tensor(register).shape();
        guard(register, tensor -> tensor.shape().equals(seen));
    }

    private void guard(int register, Predicate<Tensor> same) {
        run(inputs -> same.test(inputs.get(0)) ? List.of() : null, register);
    }
}
