package io.sparktensor.linalg;

import io.sparktensor.blas.Triangle;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.program.MatrixKernel;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The solvers, for one matrix of a batch. Each is a record of its flags, by which the distributed form chooses the
 * matching algorithm. Operands are the matrix or its factors first, and the right-hand side last. One that is {@code
 * checked} refuses a matrix that is singular to working precision; any other only an exact zero pivot.
 */
public sealed interface SolverKernel extends MatrixKernel {
    /** A to its factor. */
    record Cholesky(String operator, List<Output> outputs, boolean upper) implements SolverKernel {

        @Override
        public String axes() {
            return upper ? "nn > _n" : "nn > n_";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalCholesky.factorOf(operands.get(0), upper));
        }
    }

    /** A lower factor and B to X. */
    record CholeskySolve(String operator, List<Output> outputs, boolean checked) implements SolverKernel {

        @Override
        public String axes() {
            return "n_ nk > nk";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalCholesky.solve(operands.get(0), operands.get(1), checked));
        }
    }

    /** A lower factor to the inverse of the matrix that it came from. */
    record CholeskyInverse(String operator, List<Output> outputs, boolean checked) implements SolverKernel {

        @Override
        public String axes() {
            return "n_ > nn";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(LocalCholesky.inverse(operands.get(0), checked));
        }
    }

    /** A and B to X, for {@code A X = B}. */
    record TriangularSolve(String operator, List<Output> outputs, Triangle triangle) implements SolverKernel {

        @Override
        public String axes() {
            return "nc nk > ck";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            return List.of(TriangularSystems.solve(triangle, operands.get(0), operands.get(1), 0));
        }
    }

    /** A to its packed factors, pivots and info. */
    record Lu(String operator, List<Output> outputs, boolean pivot, boolean checkErrors) implements SolverKernel {

        @Override
        public String axes() {
            return "mn > Mn";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            try (Workspace workspace = new Workspace(operands.get(0).dtype())) {
                LocalLu lu = LocalLu.factor(LocalLu.stageFinite(workspace, operands.get(0)), pivot);
                return List.of(lu.packed().toTensorAsStored(), Tensor.of(lu.swaps()), checked(lu.info()));
            }
        }

        /** Returns the output for {@code info}, or raises the error that it stands for. */
        public Tensor checked(int info) {
            if (checkErrors && info != 0) {
                throw pivot ? LocalLu.singular(info) : LocalLu.zeroPivot(info);
            }
            return Tensor.scalar(DType.INT32, Scalar.of(info));
        }
    }

    /** Packed factors, pivots and B to X. */
    record LuSolve(String operator, List<Output> outputs, boolean checked) implements SolverKernel {

        @Override
        public String axes() {
            return "Nc _ nk > ck";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            try (Workspace workspace = new Workspace(operands.get(0).dtype())) {
                LocalLu lu = new LocalLu(workspace.stage(operands.get(0)), Pivots.of(operands.get(1)), 0);
                Tensor x = lu.solve(operands.get(2));
                Finite.require(lu.packed(), "LU");
                if (checked) {
                    Conditioning.requireRegular(x.dtype(), x.shape().intSize(0), Conditioning.ofLu(lu.triangles()));
                }
                return List.of(x);
            }
        }
    }

    /** A and B to X and the packed factors. */
    record Solve(String operator, List<Output> outputs, boolean checked) implements SolverKernel {

        @Override
        public String axes() {
            return "nc nk > ck Nc";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            try (Workspace workspace = new Workspace(operands.get(0).dtype())) {
                LocalSystem system = LocalSystem.of(workspace, operands.get(0));
                return List.of(
                        system.solve(operands.get(1), checked),
                        system.lu().packed().toTensorAsStored());
            }
        }
    }

    /** A, or the lower triangle of one that is positive definite, and B to X alone, which leaves the method free. */
    record LinearSystem(String operator, List<Output> outputs, boolean positiveDefinite, boolean checked)
            implements SolverKernel {
        @Override
        public String axes() {
            return "nc nk > ck";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            Tensor a = operands.get(0);
            try (Workspace workspace = new Workspace(a.dtype())) {
                Tensor b = operands.get(1);
                Finite.require(workspace.stage(b), "B");
                return List.of(
                        positiveDefinite
                                ? LocalCholesky.solve(LocalCholesky.factorOf(a, false), b, checked)
                                : LocalSystem.of(workspace, a).solve(b, checked));
            }
        }
    }

    /** A to its inverse. */
    record Inverse(String operator, List<Output> outputs, boolean checked) implements SolverKernel {

        @Override
        public String axes() {
            return "nc > cn";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            try (Workspace workspace = new Workspace(operands.get(0).dtype())) {
                return List.of(LocalSystem.of(workspace, operands.get(0)).inverse(checked));
            }
        }
    }

    /** A to the sign and the logarithm of the magnitude of its determinant. */
    record LogDeterminant(String operator, List<Output> outputs) implements SolverKernel {

        @Override
        public String axes() {
            return "nn >";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            try (Workspace workspace = new Workspace(operands.get(0).dtype())) {
                LocalLu lu = LocalLu.factor(LocalLu.stageFinite(workspace, operands.get(0)), true);
                return lu.determinant().toTensors(workspace.dtype());
            }
        }
    }

    /** Pivots to the int64 order of the rows. */
    record RowOrder(String operator, List<Output> outputs) implements SolverKernel {

        @Override
        public String axes() {
            return ">";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            int[] order = Pivots.rowOrder(
                    Pivots.of(operands.get(0)), outputs.get(0).shape().intSize(0));
            return List.of(Tensor.of(IntStream.of(order).asLongStream().toArray()));
        }
    }

    /** An info value to itself, or to the error that it stands for after the named operator. */
    record CheckErrors(String operator, List<Output> outputs) implements SolverKernel {

        @Override
        public String axes() {
            return ">";
        }

        @Override
        public List<Tensor> compute(List<Tensor> operands) {
            long info = operands.get(0).get().asLong();
            if (info < 0) {
                throw Kind.ARGUMENT.error("argument %d was invalid", -info);
            }
            if (info > 0) {
                throw operator.contains("cholesky") ? LocalCholesky.notPositiveDefinite(info) : LocalLu.singular(info);
            }
            return operands;
        }
    }
}
