package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Matrices;
import io.sparktensor.linalg.Precision;
import io.sparktensor.linalg.Rank;
import io.sparktensor.program.Node;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.linalg.Algebra;
import io.sparktensor.spark.linalg.Lazy;
import io.sparktensor.spark.runtime.Actions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;

/** The matrix of a decomposition: it gives the algorithms their node, and dresses their results for the user. */
final class MatrixInput {
    /** Enough for a norm to be right within a factor of two, with no real chance of more. */
    private static final int PROBES = 16;

    private final String function;
    private final DistributedTensor matrix;
    private final Node node;
    private final Algebra algebra;

    MatrixInput(String function, DistributedTensor matrix) {
        if (matrix.shape().rank() != 2) {
            throw Kind.SHAPE.error("%s: A must be one matrix, not of shape %s", function, matrix.shape());
        }
        this.function = function;
        this.matrix = matrix.withNames();
        this.node = matrix.node();
        this.algebra = new Algebra(matrix.engine());
    }

    Algebra algebra() {
        return algebra;
    }

    Node node() {
        return node;
    }

    Blocks blocks() {
        return matrix.blocks();
    }

    long rows() {
        return matrix.shape().size(0);
    }

    long columns() {
        return matrix.shape().size(1);
    }

    /** Returns the dtype of the factors. */
    DType dtype() {
        return Precision.ofFactors(matrix.dtype());
    }

    double cutoff() {
        return Rank.cutoff(matrix.dtype(), rows(), columns());
    }

    /** Runs jobs under the function's name, which also starts any error. */
    <T> T run(Supplier<T> jobs) {
        return Systems.named(function, () -> Actions.described(matrix.spark().sparkContext(), function, jobs));
    }

    /** As {@link #run}, but frees what was cached if the jobs fail. */
    <T extends Result> T factor(Supplier<T> jobs) {
        try {
            return run(jobs);
        } catch (RuntimeException failure) {
            algebra.releaseAll();
            throw failure;
        }
    }

    /** Returns a result, unless its iteration ended short of the tolerance. */
    <T extends Result> T converged(T result, double shortfall) {
        if (shortfall == 0) {
            return result;
        }
        throw new NotConvergedException(
                String.format(
                        Locale.ROOT,
                        "%s: the iteration did not converge: a residual is still %.1e of its value. Allow more iterations or a larger tolerance, or leave out k for the full factorization",
                        function,
                        shortfall),
                result,
                shortfall);
    }

    /** Returns a value that {@link #run} computes when it is first asked for. */
    <T> Supplier<T> later(Supplier<T> jobs) {
        return Lazy.of(() -> run(jobs));
    }

    DistributedTensor result(Node value) {
        return result(value, dtype());
    }

    DistributedTensor result(Node value, DType dtype) {
        return DistributedTensor.of(matrix.spark(), function, value.to(dtype));
    }

    DistributedTensor result(double[] vector) {
        return result(Node.of(Tensor.of(vector)));
    }

    /** Returns a result whose rows stand for the matrix's rows (axis 0) or columns (axis 1), with their keys. */
    DistributedTensor keyedResult(Node value, int axis) {
        return result(value).withAxis(0, matrix, axis);
    }

    /** Returns the matrix in float64, without keys. */
    DistributedTensor exact() {
        return Systems.wide(matrix);
    }

    /** Returns a few columns X with {@code |M X|} about {@code |M|}, in the Frobenius norm: exactly, for a narrow M. */
    static Tensor probes(long size) {
        if (size <= PROBES) {
            return Matrices.identity((int) size, (int) size);
        }
        Random random = new Random(0);
        double[] values = new double[Math.toIntExact(size * PROBES)];
        Arrays.setAll(values, i -> random.nextGaussian() / Math.sqrt(PROBES));
        return Tensor.of(values, size, PROBES);
    }

    double norm(DistributedTensor value) {
        return algebra.norm(value.node());
    }

    /** Returns the norm of an error over that of a reference; no error is 0 whatever the reference. */
    double relative(DistributedTensor error, double reference) {
        double norm = norm(error);
        return norm == 0 ? 0 : norm / reference;
    }

    /** Estimates {@code |Q'Q - I|} in the Frobenius norm. */
    double orthogonalityLoss(DistributedTensor factor) {
        DistributedTensor q = Systems.wide(factor);
        Tensor x = probes(q.shape().size(1));
        return norm(q.matmul(x).transpose().matmul(q).sub(x.transpose()));
    }
}
