package io.sparktensor.spark.catalyst;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.sparktensor.core.TensorException;
import io.sparktensor.spark.TestSessions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs SQL, and gives what a user would read. */
final class Queries {
    private Queries() {}

    /** Returns each row as its columns, cast to text, with " | " between them. */
    static List<String> lines(Dataset<Row> query) {
        String[] names = IntStream.range(0, query.columns().length)
                .mapToObj(i -> "c" + i)
                .toArray(String[]::new);
        Column[] texts =
                Arrays.stream(names).map(name -> col(name).cast("string")).toArray(Column[]::new);
        return query.toDF(names).select(texts).collectAsList().stream()
                .map(row -> row.mkString(" | "))
                .toList();
    }

    static List<String> lines(SparkSession spark, String sql) {
        return lines(spark.sql(sql));
    }

    /** Returns a session that computes inline tables in tasks, as it does all others. */
    static SparkSession session() {
        SparkSession spark = TestSessions.local();
        spark.conf()
                .set(
                        "spark.sql.optimizer.excludedRules",
                        "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
        spark.conf().set("spark.sql.codegen.fallback", "false");
        spark.conf().set("spark.sql.codegen.factoryMode", "CODEGEN_ONLY");
        return spark;
    }

    static String plan(Dataset<Row> query) {
        return query.queryExecution().executedPlan().toString();
    }

    /** Returns the user's error behind a failure. */
    static TensorException error(Runnable query) {
        Throwable failure = org.assertj.core.api.Assertions.catchThrowable(query::run);
        assertThat(failure).as("a failure").isNotNull();
        return TensorException.within(failure).orElseThrow(() -> new AssertionError(failure));
    }
}
