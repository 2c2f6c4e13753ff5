package io.sparktensor.spark;

import io.sparktensor.spark.catalyst.SqlFunctions;
import io.sparktensor.spark.catalyst.StoredTensor;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Registers every operator as the SQL function {@code tensor_<op>}, with its {@code try_} form, the aggregates, and the
 * rule that fuses nested calls. The same functions serve SQL, PySpark, Spark Connect and {@link TensorFunctions}.
 *
 * <pre>
 * spark-sql --jars spark-tensor.jar --conf spark.sql.extensions=io.sparktensor.spark.TensorExtensions
 * </pre>
 */
public final class TensorExtensions implements SparkSessionExtensionsProvider {
    /** Called by Spark, for the setting {@code spark.sql.extensions}. */
    public TensorExtensions() {}

    /** Adds the functions and the rule; also for {@code SparkSession.builder().withExtensions(...)}. */
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        SqlFunctions.addTo(extensions, path -> {
            DistributedTensor stored = Tensors.read(SparkSession.active(), path);
            return new StoredTensor(stored.shape(), stored::collect);
        });
        return BoxedUnit.UNIT;
    }
}
