package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.MatrixKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The decompositions, for one matrix of a batch. Each is a record of its flags, by which the distributed form chooses the
 * matching algorithm. The matrix or its factors are the first operands.
 */
public sealed interface DecompositionKernel extends MatrixKernel {
    /** A to Q and R. */
    record Qr(String operator, List<Output> outputs, boolean complete) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn > m_ _n";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return LocalQr.qr(operands.get(0), complete);
        }
    }

    /** A to its packed reflectors and tau. */
    record Geqrf(String operator, List<Output> outputs) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn > mn";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return LocalQr.geqrf(operands.get(0));
        }
    }

    /** Reflectors and tau to Q. */
    record Orgqr(String operator, List<Output> outputs) implements DecompositionKernel {

        @Override
        public String axes() {
            return "m_ > m_";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalQr.orgqr(operands.get(0), operands.get(1)));
        }
    }

    /** Reflectors, tau and C to {@code Q C} or {@code Q' C}. */
    record Ormqr(String operator, List<Output> outputs, boolean transpose) implements DecompositionKernel {

        @Override
        public String axes() {
            return transpose ? "m_ _ mk > _k" : "m_ _ _k > mk";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalQr.ormqr(operands.get(0), operands.get(1), operands.get(2), transpose));
        }
    }

    /** A and B to what {@link LocalQr#gels} gives. */
    record Gels(String operator, List<Output> outputs, boolean checked) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn mk > _k mn";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return LocalQr.gels(operands.get(0), operands.get(1), checked);
        }
    }

    /** A and B to X, the squared residual norms, the rank and, if there is a fourth output, A's singular values. */
    record MinimumNorm(
            String operator, List<Output> outputs, @Nullable Double rcond) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn mk > nk";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            Tensor a = operands.get(0);
            Tensor b = operands.get(1);
            Tensor r = TallQr.r(RowBlock.of("A", a, 0).beside("B", b), b.shape().intSize(1), a.dtype());
            Regression.Solution solution = Regression.of(
                            a.dtype(), a.shape().size(0), a.shape().intSize(1), rcond)
                    .solve(r);
            List<Tensor> results = new ArrayList<>();
            results.add(Precision.to(a.dtype(), solution.x()));
            results.addAll(
                    summary(solution.residualNorms(), solution.rank(), () -> LocalSvd.values(solution.factor())));
            return results;
        }

        /** Returns the outputs after X. */
        public List<Tensor> summary(double[] residualNorms, long rank, Supplier<double[]> singularValues) {
            DType dtype = outputs.get(0).dtype();
            List<Tensor> results = new ArrayList<>();
            results.add(Precision.to(
                    dtype,
                    Tensor.of(Arrays.stream(residualNorms)
                            .map(norm -> norm * norm)
                            .toArray())));
            results.add(Tensor.scalar(DType.INT64, Scalar.of(rank)));
            if (outputs.size() > 3) {
                results.add(Precision.to(dtype, Tensor.of(singularValues.get())));
            }
            return results;
        }
    }

    /** A to its pseudo-inverse. */
    record PseudoInverse(String operator, List<Output> outputs, double cutoff) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn > nm";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalSvd.pseudoInverse(operands.get(0), cutoff));
        }
    }

    /** A to U, S and V. */
    record Svd(String operator, List<Output> outputs, boolean complete) implements DecompositionKernel {

        @Override
        public String axes() {
            return "mn > m_ _ n_";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            LocalSvd svd = LocalSvd.of(operands.get(0), complete);
            return List.of(svd.u(), svd.s(), svd.v());
        }
    }

    /** A to S. */
    record SingularValues(String operator, List<Output> outputs) implements DecompositionKernel {

        @Override
        public String axes() {
            return ">";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            Tensor a = operands.get(0);
            return List.of(Precision.to(a.dtype(), Tensor.of(LocalSvd.values(a))));
        }
    }

    /** One triangle of A to the eigenvalues and, if wanted, the eigenvectors. */
    record SymmetricEigen(String operator, List<Output> outputs, boolean upper, boolean withVectors)
            implements DecompositionKernel {

        @Override
        public String axes() {
            return "nn > _ n_";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            LocalEigen eigen = LocalEigen.symmetric(operands.get(0), upper, withVectors);
            return List.of(eigen.values(), eigen.vectors()).subList(0, outputs.size());
        }
    }

    /** A to the eigenvalues and, if wanted, the eigenvectors. */
    record GeneralEigen(String operator, List<Output> outputs, boolean withVectors) implements DecompositionKernel {

        @Override
        public String axes() {
            return "nn > __ n_";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            LocalEigen eigen = LocalEigen.general(operands.get(0), withVectors);
            return List.of(eigen.values(), eigen.vectors()).subList(0, outputs.size());
        }
    }
}
