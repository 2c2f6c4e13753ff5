package io.sparktensor.linalg;

import io.sparktensor.blas.Matrix;
import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import io.sparktensor.core.Real;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;

/** Moves matrices to float64, in which tall factorizations run whatever the input, and back. */
public final class Precision {
    private static final int STRIP_ELEMENTS = 1 << 13;

    private Precision() {}

    /** Returns the dtype of the factors of a matrix: integers become float64. */
    public static DType ofFactors(DType input) {
        return Real.of(input).dtype();
    }

    /** Returns the distance from 1 to the next number in the factors of a matrix of this dtype. */
    public static double ulp(DType input) {
        return Real.of(input).ulp();
    }

    /** Returns the values as float32 or float64, without a copy if they have that dtype. */
    public static Tensor to(DType dtype, Tensor tensor) {
        if (tensor.dtype() == dtype) {
            return tensor;
        }
        Object values =
                switch (Real.of(dtype)) {
                    case SINGLE -> tensor.toFloatArray();
                    case DOUBLE -> tensor.toDoubleArray();
                };
        return Storage.wrap(dtype, tensor.shape(), values);
    }

    /** Writes a float64 matrix that is not empty into whole rows of a row-major tensor of either precision. */
    static void store(Matrix source, Tensor target) {
        if (source.dtype() == target.dtype()) {
            source.storeIn(target);
            return;
        }
        int width = source.columns();
        int height = Math.min(source.rows(), Math.max(1, STRIP_ELEMENTS / width));
        double[] strip = new double[height * width];
        float[] out = (float[]) Storage.array(target);
        for (int row = 0; row < source.rows(); row += height) {
            int count = Math.min(height, source.rows() - row);
            source.rows(row, count).storeIn(Storage.wrap(DType.FLOAT64, Shape.of(count, width), strip));
            Conversions.toFloats(DType.FLOAT64, strip, 0, 1, out, Storage.offset(target) + row * width, count * width);
        }
    }
}
