package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;

/** A square matrix that is held as two triangles, local or distributed. It takes and gives a few local columns. */
public interface Factored {
    DType dtype();

    int order();

    /** Returns {@code A X} or {@code A' X}. */
    Tensor times(Tensor x, boolean transposed);

    /** Returns {@code inv(A) B} or {@code inv(A)' B}. */
    Tensor solve(Tensor b, boolean transposed);
}
