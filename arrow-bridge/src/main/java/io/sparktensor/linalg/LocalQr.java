package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import java.util.List;

/** The QR family on one float32 or float64 matrix in one task. */
public final class LocalQr {
    /** From this many rows a column on, the panels of {@link TallQr} are faster. */
    private static final int TALL = 4;

    private LocalQr() {}

    /** Returns Q and R, whose diagonal is not negative; Q is square if {@code complete}. */
    public static List<Tensor> qr(Tensor a, boolean complete) {
        int rows = a.shape().intSize(0);
        int columns = a.shape().intSize(1);
        if (!complete && rows / TALL >= columns) {
            RowBlock block = RowBlock.of("A", a, 0);
            TallQr qr = TallQr.of(block, 0, a.dtype());
            Tensor q = qr.times(block, Matrices.identity(columns, columns), a.dtype());
            return List.of(q, Precision.to(a.dtype(), qr.r()));
        }
        try (Workspace workspace = new Workspace(a.dtype())) {
            Reflectors reflectors = factor(workspace, a);
            Matrix q = reflectors.formQ(complete ? rows : reflectors.count());
            Matrix r = reflectors.packed().rows(0, q.columns());
            for (int i = 0; i < reflectors.count(); i++) {
                if (r.get(i, i) < 0) {
                    Matrices.negateRow(r, i);
                    Matrices.negateRow(q.transposed(), i);
                }
            }
            return List.of(q.toTensor(), r.keepUpper().toTensor());
        }
    }

    /** Returns the packed reflectors and tau, with LAPACK's signs. */
    public static List<Tensor> geqrf(Tensor a) {
        try (Workspace workspace = new Workspace(a.dtype())) {
            Reflectors reflectors = factor(workspace, a);
            return List.of(reflectors.packed().toTensor(), Matrices.vector(reflectors.tau()));
        }
    }

    /** Returns as many columns of Q as {@code packed} has. */
    public static Tensor orgqr(Tensor packed, Tensor tau) {
        try (Workspace workspace = new Workspace(packed.dtype())) {
            return stage(workspace, packed, tau)
                    .formQ(packed.shape().intSize(1))
                    .toTensor();
        }
    }

    /** Returns {@code Q C} or {@code Q' C}. */
    public static Tensor ormqr(Tensor packed, Tensor tau, Tensor c, boolean transpose) {
        try (Workspace workspace = new Workspace(packed.dtype())) {
            Matrix product = workspace.stage(c);
            stage(workspace, packed, tau).apply(transpose, product);
            return product.toTensor();
        }
    }

    /** Returns the vectors of packed reflectors, with their ones and zeros, as the columns of V. */
    public static Tensor unpackVectors(Tensor packed) {
        try (Workspace workspace = new Workspace(packed.dtype())) {
            Matrix staged = workspace.stage(packed);
            return Reflectors.unpackVectors(staged, staged.columns()).toTensorAsStored();
        }
    }

    /** Returns the T of {@code Q = I - V T V'}, given {@code V'V}. */
    public static Tensor compactFactor(Tensor gram, Tensor tau) {
        try (Workspace workspace = new Workspace(gram.dtype())) {
            return Reflectors.toCompactFactor(workspace.stageColumnMajor(gram), stageColumn(workspace, tau))
                    .toTensor();
        }
    }

    /**
     * Returns what LAPACK's {@code gels} leaves for a matrix of full rank: the solution above the rotated residual, and
     * the packed factors of A, or of its transpose if it is wide.
     */
    public static List<Tensor> gels(Tensor a, Tensor b, boolean checked) {
        int rows = a.shape().intSize(0);
        int columns = a.shape().intSize(1);
        int count = Math.min(rows, columns);
        try (Workspace workspace = new Workspace(a.dtype())) {
            Matrix x = workspace
                    .matrix(Math.max(rows, columns), b.shape().intSize(1))
                    .fill(0);
            Finite.require(x.rows(0, rows).load(b), "B");
            Matrix packed = rows >= columns ? workspace.matrix(rows, columns) : workspace.rowMajor(rows, columns);
            Finite.require(packed.load(a), "A");
            Reflectors reflectors = Reflectors.factor(packed.stored());
            Matrix r = reflectors.packed().rows(0, count);
            if (checked) {
                Tensor triangle =
                        workspace.matrix(count, count).load(r).keepUpper().toTensorAsStored();
                double[] values = LocalSvd.values(Rank.withUnitColumns(triangle));
                if (Rank.of(values, Rank.cutoff(a.dtype(), rows, columns)) < count) {
                    throw rankDeficient(a.dtype(), Rank.condition(values));
                }
            }
            TriangularSystems.requireInvertible(r, 0);
            if (rows >= columns) {
                reflectors.apply(true, x);
                Blas.trsm(Triangle.UPPER, r, x.rows(0, count));
            } else {
                Blas.trsm(Triangle.LOWER, r.transposed(), x.rows(0, count));
                reflectors.apply(false, x);
            }
            return List.of(x.toTensor(), packed.toTensor());
        }
    }

    /** Returns the error of {@link #gels} for a matrix whose rank is short. */
    public static TensorException rankDeficient(DType dtype, double condition) {
        return Kind.SINGULAR.error(
                "A lacks full rank to %s precision (condition %.1e); linalg_lstsq gives the solution of least norm",
                dtype, condition);
    }

    private static Reflectors factor(Workspace workspace, Tensor a) {
        Matrix staged = workspace.stageColumnMajor(a);
        Finite.require(staged, "A");
        return Reflectors.factor(staged);
    }

    private static Reflectors stage(Workspace workspace, Tensor packed, Tensor tau) {
        return new Reflectors(workspace.stageColumnMajor(packed), stageColumn(workspace, tau));
    }

    private static Matrix stageColumn(Workspace workspace, Tensor vector) {
        return workspace.stageColumnMajor(Views.reshape(vector, vector.shape().append(1)));
    }
}
