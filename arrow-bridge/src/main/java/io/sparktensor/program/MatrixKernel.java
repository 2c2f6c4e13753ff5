package io.sparktensor.program;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** A function of whole matrices, such as a factorization, that is applied to each element of a batch. */
public interface MatrixKernel extends Serializable {
    /** The dtype of one output, and its shape for one element of the batch. */
    record Output(DType dtype, Shape shape) implements Serializable {}

    /** Returns the name of the operator, for plans and errors. */
    String operator();

    List<Output> outputs();

    /** Computes the outputs; errors need not name the operator or the batch element. */
    List<Tensor> compute(List<Tensor> operands);

    /**
     * Computes the outputs for one element of the batch.
     *
     * @param element its coordinates in the whole batch, for errors
     */
    default List<Tensor> apply(List<Tensor> operands, long[] element) {
        try {
            return compute(operands);
        } catch (TensorException error) {
            throw located(error, element);
        }
    }

    /** Returns an error with the operator and, in a batch, the element before its message. */
    default TensorException located(TensorException error, long[] element) {
        return (element.length == 0 ? error : error.at("batch element " + Arrays.toString(element))).at(operator());
    }
}
