package io.sparktensor.spark.distributed;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.core.Window;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Program;
import io.sparktensor.program.Source;
import io.sparktensor.spark.runtime.Settings;
import java.util.List;

/** A fused chain over constants, counters and local tensors, of which any task can compute any window. */
record Generated(Program program, List<Source.Portable> inputs, Shape shape, Settings settings)
        implements Source.Portable {
    @Override
    public DType dtype() {
        return program.dtype();
    }

    @Override
    public Tensor read(Window window) {
        List<Tensor> tensors = inputs.stream()
                .map(input -> input.read(window.onOperand(input.shape())))
                .toList();
        return evaluate(settings.openBackend(), program, tensors, window.shape());
    }

    /** Runs a program, but copies no input that already is the result. */
    static Tensor evaluate(Backend backend, Program program, List<Tensor> inputs, Shape shape) {
        return program.result() instanceof Program.Input input
                ? Views.expand(inputs.get(input.index()), shape)
                : backend.evaluate(program, inputs, shape);
    }
}
