import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.spark.Cholesky;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Tensors;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/** Gaussian-process regression of noisy samples of {@code sin(x) + sin(y)}. The argument is the number of samples. */
public final class GaussianProcess {
    private static final double LENGTH_SCALE = 1.5;
    private static final double NOISE = 0.1;

    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().appName("Gaussian process").getOrCreate();
        long samples = arguments.length > 0 ? Long.parseLong(arguments[0]) : 4000;
        DistributedTensor x = Tensors.rand(spark, DType.FLOAT64, Shape.of(samples, 2), 1).mul(6);
        DistributedTensor y = truth(x).add(Tensors.randn(spark, DType.FLOAT64, Shape.of(samples), 2), NOISE);
        DistributedTensor queries = Tensors.rand(spark, DType.FLOAT64, Shape.of(500, 2), 3).mul(6);

        // The kernel matrix alone is singular to working precision; the variance of the noise is its jitter.
        Cholesky cholesky = Linalg.cholesky(kernel(x, x), NOISE * NOISE);
        DistributedTensor weights = cholesky.solve(y);
        double logLikelihood = -(number(y.mul(weights).sum()) + cholesky.logDeterminant() + samples * Math.log(2 * Math.PI)) / 2;

        DistributedTensor cross = kernel(x, queries);
        DistributedTensor mean = weights.matmul(cross);
        DistributedTensor whitened = cholesky.l().linalgSolveTriangular(cross, false);
        DistributedTensor variance = whitened.pow(2).sum(0).neg().add(1);

        print("log marginal likelihood", logLikelihood);
        print("error of the mean", Math.sqrt(number(mean.sub(truth(queries)).pow(2).mean())));
        print("predicted error", Math.sqrt(number(variance.mean())));
        cholesky.unpersist();
    }

    private static DistributedTensor truth(DistributedTensor points) {
        return points.sin().sum(1);
    }

    private static DistributedTensor kernel(DistributedTensor left, DistributedTensor right) {
        return left.cdist(right).div(LENGTH_SCALE).pow(2).div(-2).exp();
    }

    private static double number(DistributedTensor scalar) {
        return scalar.collect().get().asDouble();
    }

    private static void print(String name, double value) {
        System.out.printf(Locale.ROOT, "%s: %.6f%n", name, value);
    }
}
