package io.sparktensor.jobs.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.jobs.Cli;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Tensors;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Gives the rows of each case's first argument text keys, and looks for a result that would number them instead. */
class KeyedConformanceTest {
    /** The rows of their results are unknowns, bins or pivots, which may be as many as the argument's rows. */
    private static final Set<String> NOT_BY_ROW = Set.of(
            "solve",
            "lu_solve",
            "triangular_solve",
            "lstsq",
            "lu_unpack",
            "ormqr",
            "histc",
            "histogram",
            "gather_sparse_backward",
            "unique",
            "unique_all",
            "bincount",
            "searchsorted",
            "linalg_solve",
            "tensordot",
            "quantile");

    private final SparkSession spark = Cli.spark();
    private final Map<Long, DistributedTensor> keyedByLength = new HashMap<>();

    @Test
    @Tag("long")
    void noOperatorForgetsTheKeysOfItsRows() {
        List<Case> cases = Corpus.all().stream()
                .filter(KeyedConformanceTest::hasTellingRows)
                .toList();
        assertThat(cases).isNotEmpty();
        assertThat(cases.stream().filter(this::numbersItsRows).map(Case::id).toList())
                .isEmpty();
        keyedByLength.values().forEach(DistributedTensor::unpersist);
    }

    /** Tells whether an axis of a result can be told for the rows by its size. */
    private static boolean hasTellingRows(Case call) {
        return call.error() == null
                && !NOT_BY_ROW.contains(call.operator())
                && !(call.operator().equals("svd") && !call.flagArgument(2))
                && call.arguments().get(0) instanceof Tensor first
                && first.shape().rank() > 0
                && first.shape().size(0) > 1
                && Arrays.stream(first.shape().toArray())
                                .filter(size -> size >= first.shape().size(0))
                                .count()
                        == 1;
    }

    private boolean numbersItsRows(Case call) {
        Tensor first = call.tensorArgument(0);
        long rows = first.shape().size(0);
        DistributedTensor everywhere = keyedByLength
                .computeIfAbsent(rows, this::keyed)
                .reshape(Shape.of().padded(first.shape().rank()).with(0, rows).toArray());
        DistributedTensor keyed =
                Tensors.where(everywhere, first, first).withNames(first.names().toArray(String[]::new));
        Object[] arguments = call.arguments().toArray();
        arguments[0] = keyed;
        return keyed.call(call.operator(), arguments).get(0) instanceof DistributedTensor result
                && result.shape().rank() > 0
                && result.shape().rank() <= first.shape().rank()
                && result.shape().size(0) == rows
                && isNumbered(result);
    }

    private DistributedTensor keyed(long rows) {
        return Tensors.fromColumn(
                spark.range(0, rows, 1, 1).selectExpr("lpad(string(id), 9, '0') AS id", "array(true) AS v"), "id", "v");
    }

    private static boolean isNumbered(DistributedTensor result) {
        try {
            return result.keys("id").schema().apply("id").dataType().equals(DataTypes.LongType);
        } catch (TensorException refusal) {
            assertThat(refusal).hasMessageContaining("lost their keys");
            return false;
        }
    }
}
