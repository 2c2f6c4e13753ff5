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
     * @param perRow those that its steps read or write for each row
     */
    public record Size(long held, long constants, long perRow) {}

    private final Tensor[] constants;
    private final Step[] steps;
    private final Size size;

    /** The registers that depend on the inputs are left empty; the inputs come first. */
    Recording(Tensor[] constants, List<Step> steps, Size size) {
        this.constants = constants;
        this.steps = steps.toArray(Step[]::new);
        this.size = size;
    }

    public Size size() {
        return size;
    }

    /** Returns all registers, or null if the lowering depended on a value that is different now. */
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
        for (Step step : steps) {
            List<Tensor> outputs = run(step, stacked ? step.onStacks() : step.onRow(), registers);
            if (outputs == null) {
                return null;
            }
            for (int i = 0; i < outputs.size(); i++) {
                registers[step.firstOutput() + i] = outputs.get(i);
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
