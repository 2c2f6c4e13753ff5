package io.sparktensor.spark.linalg;

import io.sparktensor.core.Tensor;
import io.sparktensor.program.MatrixKernel;
import java.util.List;

/** A kernel for which {@link Algorithms} knows no distributed form, so that it runs as it is. */
record OneTask(MatrixKernel kernel) implements MatrixKernel {
    @Override
    public String operator() {
        return kernel.operator();
    }

    @Override
    public List<MatrixKernel.Output> outputs() {
        return kernel.outputs();
    }

    @Override
    public String axes() {
        return kernel.axes();
    }

    @Override
    public List<Tensor> compute(List<Tensor> operands) {
        return kernel.compute(operands);
    }
}
