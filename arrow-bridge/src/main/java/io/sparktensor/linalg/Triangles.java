package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;

/** The product of a lower and an upper triangle in one task. */
record Triangles(Triangle lower, Matrix left, Matrix right) implements Factored {
    @Override
    public DType dtype() {
        return left.dtype();
    }

    @Override
    public int order() {
        return left.rows();
    }

    @Override
    public Tensor times(Tensor x, boolean transposed) {
        try (Workspace workspace = left.workspace().nested()) {
            Matrix product = workspace.stage(x);
            Blas.trmm(
                    transposed ? lower.transposed() : Triangle.UPPER, transposed ? left.transposed() : right, product);
            Blas.trmm(transposed ? Triangle.LOWER : lower, transposed ? right.transposed() : left, product);
            return product.toTensorAsStored();
        }
    }

    @Override
    public Tensor solve(Tensor b, boolean transposed) {
        try (Workspace workspace = left.workspace().nested()) {
            Matrix x = workspace.stage(b);
            Blas.trsm(transposed ? Triangle.LOWER : lower, transposed ? right.transposed() : left, x);
            Blas.trsm(transposed ? lower.transposed() : Triangle.UPPER, transposed ? left.transposed() : right, x);
            return x.toTensorAsStored();
        }
    }
}
