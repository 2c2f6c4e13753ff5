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
    record Step(String operator, Action action, int[] inputs, int firstOutput) {}

    private final Tensor[] constants;
    private final Step[] steps;
    private final long heldElements;

    /** The registers that depend on the inputs are left empty; the inputs come first. */
    Recording(Tensor[] constants, List<Step> steps, long heldElements) {
        this.constants = constants;
        this.steps = steps.toArray(Step[]::new);
        this.heldElements = heldElements;
    }

    /** Returns how many elements of constants this keeps alive. */
    public long heldElements() {
        return heldElements;
    }

    /** Returns all registers, or null if the lowering depended on a value that is different now. */
    public Tensor @Nullable [] replay(List<Tensor> inputs) {
        Tensor[] registers = constants.clone();
        for (int i = 0; i < inputs.size(); i++) {
            registers[i] = inputs.get(i);
        }
        for (Step step : steps) {
            List<Tensor> outputs = run(step, registers);
            if (outputs == null) {
                return null;
            }
            for (int i = 0; i < outputs.size(); i++) {
                registers[step.firstOutput() + i] = outputs.get(i);
            }
        }
        return registers;
    }

    private static @Nullable List<Tensor> run(Step step, Tensor[] registers) {
        Tensor[] operands = new Tensor[step.inputs().length];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = registers[step.inputs()[i]];
        }
        try {
            return step.action().run(Arrays.asList(operands));
        } catch (TensorException error) {
            throw error.at(step.operator());
        }
    }
}
