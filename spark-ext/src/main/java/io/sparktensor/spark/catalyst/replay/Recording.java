package io.sparktensor.spark.catalyst.replay;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps that one lowering took, for inputs of the same dtypes and shapes. They read and write numbered registers. */
public final class Recording {
    /** Gives a step's outputs, or null if the inputs would have led the lowering another way. */
    interface Action {
        @Nullable
        List<Tensor> run(List<Tensor> inputs);
    }

    /** One step, whose outputs go to consecutive registers, and the operator that errors name. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Step(String operator, Action onRow, Action onStacks, int[] inputs, int firstOutput) {}

    /**
     * What a recording costs, in elements.
     *
     * @param held those of the constants that it alone keeps alive
     * @param constants those of all its constants
     * @param perRow the most that a row needs at one time
     */
    public record Size(long held, long constants, long perRow) {}

    private static final Tensor FREED = Tensor.of(new byte[0]);

    private final Tensor[] constants;
    private final Step[] steps;
    private final int[] lastReaders;
    private final Size size;

    /**
     * The registers that depend on the inputs are left empty; the inputs come first.
     *
     * @param lastReaders for each register, the step after which it is freed, or -1
     */
    Recording(Tensor[] constants, List<Step> steps, int[] lastReaders, Size size) {
        this.lastReaders = lastReaders;
        this.constants = constants;
        this.steps = steps.toArray(Step[]::new);
        this.size = size;
    }

    public Size size() {
        return size;
    }

    /** Returns the registers, of which the outputs are filled, or null if the lowering depended on a value that is different now. */
    public Tensor @Nullable [] replay(List<Tensor> inputs) {
        return replay(constants.clone(), inputs, false);
    }

    /** As {@link #replay(List)}, with {@linkplain Stacks stacks} of many rows in the inputs and the registers. */
    public Tensor @Nullable [] replayStacked(List<Tensor> stacks) {
        Tensor[] registers = Arrays.stream(constants)
                .map(constant -> constant == null ? null : Stacks.shared(constant))
                .toArray(Tensor[]::new);
        return replay(registers, stacks, true);
    }

    private Tensor @Nullable [] replay(Tensor[] registers, List<Tensor> inputs, boolean stacked) {
        for (int i = 0; i < inputs.size(); i++) {
            registers[i] = inputs.get(i);
        }
        for (int at = 0; at < steps.length; at++) {
            Step step = steps[at];
            List<Tensor> outputs = run(step, stacked ? step.onStacks() : step.onRow(), registers);
            if (outputs == null) {
                return null;
            }
            for (int i = 0; i < outputs.size(); i++) {
                registers[step.firstOutput() + i] = outputs.get(i);
            }
            for (int input : step.inputs()) {
                if (lastReaders[input] == at) {
                    registers[input] = FREED;
                }
            }
        }
        return registers;
    }

    private static @Nullable List<Tensor> run(Step step, Action action, Tensor[] registers) {
        Tensor[] operands = new Tensor[step.inputs().length];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = registers[step.inputs()[i]];
        }
        try {
            return action.run(Arrays.asList(operands));
        } catch (TensorException error) {
            throw error.at(step.operator());
        }
    }
}
