package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.Tensor;

/** A square matrix in one task, with its LU factors and its condition number. */
record LocalSystem(Tensor a, LocalLu lu, double condition) implements Conditioning.Judged {
    static LocalSystem of(Workspace workspace, Tensor a) {
        Matrix staged = LocalLu.stageFinite(workspace, a);
        double norm = 0;
        for (int column = 0; column < staged.columns(); column++) {
            norm = Math.max(norm, Blas.absoluteSum(staged.columns(column, 1)));
        }
        LocalLu lu = LocalLu.factor(staged, true);
        return new LocalSystem(
                a, lu, lu.info() == 0 ? Conditioning.estimate(lu.triangles(), norm) : Double.POSITIVE_INFINITY);
    }

    /** Returns {@code inv(A) B}. If {@code checked}, it refuses an A that is singular to working precision. */
    Tensor solve(Tensor b, boolean checked) {
        if (!checked) {
            return lu.solve(b);
        }
        Conditioning.Chosen<LocalSystem> chosen = Conditioning.choose(
                a.dtype(),
                a.shape().intSize(0),
                this,
                Equilibration.magnitudes(a),
                scales -> of(lu.packed().workspace(), scales.scale(a)));
        LocalLu factors = chosen.factors().lu;
        if (factors.info() != 0) {
            throw LocalLu.singular(factors.info());
        }
        Conditioning.requireRegular(a.dtype(), a.shape().intSize(0), chosen.factors().condition);
        Equilibration scales = chosen.scales();
        return scales == null
                ? factors.solve(b)
                : Equilibration.scaleRows(factors.solve(Equilibration.scaleRows(b, scales.rows())), scales.columns());
    }

    Tensor inverse(boolean checked) {
        int order = a.shape().intSize(0);
        return solve(Precision.to(a.dtype(), Matrices.identity(order, order)), checked);
    }
}
