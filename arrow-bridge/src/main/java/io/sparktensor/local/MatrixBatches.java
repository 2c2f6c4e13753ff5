package io.sparktensor.local;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.program.MatrixKernel;
import java.util.Arrays;
import java.util.List;

/** Applies a kernel to each matrix of a batch. */
public final class MatrixBatches {
    private MatrixBatches() {}

    /**
     * Returns the kernel's outputs, each with the batch's shape in front.
     *
     * @param batch where these matrices lie in the whole batch, for errors
     */
    public static List<Tensor> apply(MatrixKernel kernel, Window batch, List<Tensor> operands) {
        Shape shape = batch.shape();
        if (shape.rank() == 0) {
            return kernel.apply(operands, new long[0]);
        }
        List<Tensor> results = kernel.outputs().stream()
                .map(output -> Storage.allocate(
                        output.dtype(), shape.append(output.shape().toArray())))
                .toList();
        for (long position = 0; position < shape.count(); position++) {
            long[] element = shape.coordinates(position);
            long[] inWhole = new long[element.length];
            Arrays.setAll(inWhole, axis -> batch.start(axis) + element[axis]);
            List<Tensor> outputs = kernel.apply(
                    operands.stream().map(operand -> element(operand, element)).toList(), inWhole);
            for (int i = 0; i < results.size(); i++) {
                Storage.copy(outputs.get(i), element(results.get(i), element));
            }
        }
        return results;
    }

    private static Tensor element(Tensor tensor, long[] coordinates) {
        int offset = Storage.offset(tensor);
        for (int axis = 0; axis < coordinates.length; axis++) {
            offset += (int) coordinates[axis] * Storage.stride(tensor, axis);
        }
        Shape shape = tensor.shape().range(coordinates.length, tensor.shape().rank());
        int[] strides = new int[shape.rank()];
        Arrays.setAll(strides, axis -> Storage.stride(tensor, coordinates.length + axis));
        return Storage.wrap(tensor.dtype(), shape, Storage.array(tensor), offset, strides);
    }
}
