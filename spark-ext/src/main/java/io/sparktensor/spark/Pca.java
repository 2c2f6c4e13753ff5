package io.sparktensor.spark;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.linalg.Precision;
import io.sparktensor.spark.linalg.DistributedPca;
import io.sparktensor.spark.linalg.Truncation;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The principal components of a matrix whose rows are observations: the {@link Svd} of the matrix less its column means.
 * Small components keep their digits: a covariance matrix serves only where a test shows the values to be accurate.
 */
public final class Pca implements Result {
    private final MatrixInput a;
    private final double[] mean;
    private final Svd svd;
    private final Supplier<Double> norm;

    private Pca(MatrixInput a, @Nullable TopK top) {
        if (a.rows() == 0) {
            throw Kind.SHAPE.error("A has no rows, and so no mean");
        }
        this.a = a;
        Truncation truncation = top == null ? null : top.on(a);
        DistributedPca first = truncation == null
                ? null
                : DistributedPca.largest(a.algebra(), a.node(), truncation).orElse(null);
        if (first != null) {
            this.mean = first.mean();
            this.svd = new Svd(a, mean, truncation, first.svd(), true);
            this.norm = first::norm;
        } else {
            // A mean that is not finite is left out, so that the factorization finds the element at fault and names it.
            this.mean = Arrays.stream(a.algebra().columnMeans(a.node()))
                    .map(value -> Double.isFinite(value) ? value : 0)
                    .toArray();
            this.svd = Svd.about(a, mean, truncation);
            this.norm = a.later(svd::norm);
        }
    }

    static Pca of(DistributedTensor matrix, @Nullable TopK top) {
        MatrixInput a = new MatrixInput("pca", matrix);
        Pca pca = a.factor(() -> new Pca(a, top));
        return a.converged(pca, pca.svd.shortfall());
    }

    /** Returns the decomposition of the centred matrix, with its rank and its checks. */
    public Svd svd() {
        return svd;
    }

    /** Returns the vector of column means. */
    public DistributedTensor mean() {
        return a.result(mean);
    }

    /** Returns the principal directions as columns, n x k. */
    public DistributedTensor components() {
        return svd.v();
    }

    /** Returns the coordinates of the matrix's own rows along the components, m x k, with their keys. */
    public DistributedTensor scores() {
        return svd.u().mul(Precision.to(a.dtype(), Tensor.of(svd.values())));
    }

    /** Returns the coordinates of other rows along the components, with their keys. */
    public DistributedTensor transform(DistributedTensor rows) {
        if (rows.shape().rank() == 0 || rows.shape().size(-1) != a.columns()) {
            throw Kind.SHAPE.error(
                    "transform: rows of shape %s do not have the %d columns that were fitted",
                    rows.shape(), a.columns());
        }
        return rows.to(DType.FLOAT64)
                .sub(Tensor.of(mean))
                .to(a.dtype())
                .matmul(components().withoutKeys());
    }

    /** Returns the float64 sample variance along each component, with m - 1 degrees of freedom. */
    public Tensor explainedVariance() {
        return squaresOver(Math.sqrt((double) Math.max(1, a.rows() - 1)));
    }

    /** Returns the float64 factor that gives each score variance 1, or 0 for a component that is only rounding noise. */
    public Tensor whitening() {
        double[] values = svd.values();
        double root = Math.sqrt((double) Math.max(1, a.rows() - 1));
        return Tensor.of(IntStream.range(0, values.length)
                .mapToDouble(i -> svd.isSignificant(i) ? root / values[i] : 0)
                .toArray());
    }

    /** Returns the float64 share of each component in the variance of the whole matrix. */
    public Tensor explainedVarianceRatio() {
        return squaresOver(norm.get());
    }

    @Override
    public void unpersist() {
        a.algebra().releaseAll();
    }

    private Tensor squaresOver(double root) {
        return Tensor.of(Arrays.stream(svd.values())
                .map(value -> value == 0 ? 0 : Math.pow(value / root, 2))
                .toArray());
    }
}
