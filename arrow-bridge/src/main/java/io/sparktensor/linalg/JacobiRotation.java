package io.sparktensor.linalg;

import io.sparktensor.blas.Blas;
import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.Arrays;

/**
 * One step of one-sided block Jacobi: two slabs of float64 vectors, as rows, are mixed by an orthogonal matrix until all
 * their vectors are orthogonal. The longer ones go to the first slab, which speeds convergence and brings equal singular
 * values together.
 *
 * @param coupling the largest {@code |x'y| / (norm max(|x|, |y|))} before the step
 */
public record JacobiRotation(Tensor first, Tensor second, double coupling) {
    /** Vectors with a coupling up to this count as orthogonal: a rotation leaves about half of it. */
    public static final double TOLERANCE = 32 * Math.ulp(1.0);

    /**
     * Rotates the slabs, unless they are orthogonal already.
     *
     * @param norm about the largest singular value of all slabs together, and near 1
     */
    public static JacobiRotation of(Tensor first, Tensor second, double norm) {
        int split = first.shape().intSize(0);
        int count = split + second.shape().intSize(0);
        try (Workspace workspace = new Workspace(DType.FLOAT64)) {
            Matrix vectors = workspace.rowMajor(count, first.shape().intSize(1));
            vectors.rows(0, split).load(first);
            vectors.rows(split, count - split).load(second);
            Matrix gram = workspace.matrix(count, count);
            Blas.syrk(-1, vectors, 0, gram);
            double[] products = gram.transposed().toTensor().toDoubleArray();
            double[] lengths = new double[count];
            Arrays.setAll(lengths, i -> Math.sqrt(-products[i * count + i]));
            double coupling = coupling(products, lengths) / norm;
            if (coupling <= TOLERANCE) {
                return new JacobiRotation(first, second, coupling);
            }
            Matrix rotation = rotation(vectors, gram, lengths, norm);
            Matrix rotated = workspace.rowMajor(count, vectors.columns());
            Blas.gemm(1, rotation.transposed(), vectors, 0, rotated);
            return new JacobiRotation(
                    rotated.rows(0, split).toTensor(),
                    rotated.rows(split, count - split).toTensor(),
                    coupling);
        }
    }

    private static double coupling(double[] products, double[] lengths) {
        double largest = 0;
        for (int i = 0; i < lengths.length; i++) {
            for (int j = i + 1; j < lengths.length; j++) {
                double product = Math.abs(products[i * lengths.length + j]);
                double longer = Math.max(lengths[i], lengths[j]);
                if (longer > 0 && product > largest * longer) {
                    largest = product / longer;
                }
            }
        }
        return largest;
    }

    /**
     * The eigenvectors of the Gram matrix, which is negated so that they descend, leave products of a rounding of its
     * norm. Where that is too much for the shortest vector, the singular vectors of R take their place.
     */
    private static Matrix rotation(Matrix vectors, Matrix negatedGram, double[] lengths, double norm) {
        Workspace workspace = vectors.workspace();
        double longest = Arrays.stream(lengths).max().orElseThrow();
        if (longest * longest <= 2 * norm * Arrays.stream(lengths).min().orElseThrow()) {
            LocalEigen.symmetricInPlace(negatedGram, false, true);
            return negatedGram;
        }
        Reflectors reflectors = Reflectors.factor(
                workspace.matrix(vectors.columns(), vectors.rows()).load(vectors.transposed()));
        return workspace.stage(
                LocalSvd.of(reflectors.copyR(negatedGram).toTensor(), false).v());
    }
}
