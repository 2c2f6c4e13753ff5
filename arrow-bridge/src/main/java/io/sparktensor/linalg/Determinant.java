package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;

/** A determinant as a sign and the logarithm of its magnitude, which does not overflow. */
public record Determinant(double sign, double logAbsolute) {
    /** Returns the determinant of a triangular matrix, times a sign. */
    public static Determinant of(double[] diagonal, int sign) {
        double product = sign;
        for (double value : diagonal) {
            product *= Math.signum(value);
        }
        return new Determinant(
                product == 0 ? 0 : product,
                Arrays.stream(diagonal).map(value -> Math.log(Math.abs(value))).sum());
    }

    /** Returns the outputs of {@code slogdet}. */
    public List<Tensor> toTensors(DType dtype) {
        return List.of(Tensor.scalar(dtype, Scalar.of(sign)), Tensor.scalar(dtype, Scalar.of(logAbsolute)));
    }
}
