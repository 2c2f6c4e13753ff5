package example;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Tensors;
import org.apache.spark.sql.SparkSession;

/** Runs a column function and a factorization, and says which BLAS did it. */
public final class Consumer {
    private Consumer() {}

    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder()
                .config("spark.sql.extensions", "io.sparktensor.spark.TensorExtensions")
                .config("spark.tensor.singleTaskBytes", 0)
                .getOrCreate();
        Object sum = spark.sql("SELECT tensor_sum(tensor_mul(array(id, 2), 3)) FROM range(1, 2)").first().get(0);
        Tensor r = Linalg.qr(Tensors.distribute(spark, Tensor.of(new double[] {3, 4}, 2, 1), 1)).r().collect();
        System.out.printf("sum %s, R %d, %s%n", sum, Math.round(r.get(0, 0).asDouble()), Tensors.environment().get("blas"));
        spark.stop();
    }
}
