package io.sparktensor.spark.runtime;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SQLExecutionRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.jdk.javaapi.CollectionConverters;

/** As {@link SparkInternals}, for Spark SQL outside its extension points. */
public final class SqlInternals {
    private SqlInternals() {}

    /** The batches of a scan, and for each column of the table its number in them. */
    public record Scan(JavaRDD<ColumnarBatch> batches, List<Integer> ordinals) {}

    /** Returns Hadoop's settings with those of the session. */
    public static Configuration hadoopConfiguration(SparkSession spark) {
        return spark.sessionState().newHadoopConf();
    }

    /** Returns a table of Spark's internal rows, each of which need last only until the next is asked for. */
    public static Dataset<Row> table(SparkSession spark, JavaRDD<InternalRow> rows, StructType schema) {
        return ((org.apache.spark.sql.classic.SparkSession) spark).internalCreateDataFrame(rows.rdd(), schema, false);
    }

    /** Returns a table's internal rows. Those of its queries that come before a shuffle run now. */
    public static JavaRDD<InternalRow> rows(Dataset<?> table) {
        return table.queryExecution().toRdd().toJavaRDD();
    }

    /** Returns the columns that a table gives only when they are asked for by name. */
    public static StructType metadataColumns(Dataset<?> table) {
        return DataTypeUtils.fromAttributes(table.queryExecution().analyzed().metadataOutput());
    }

    /** Returns the batches behind a table that only picks and renames their columns. */
    @SuppressWarnings("unchecked") // the RDD that carries the session's settings passes any elements on
    public static Optional<Scan> scan(Dataset<?> table) {
        SparkPlan plan = table.queryExecution().executedPlan();
        plan = plan instanceof WholeStageCodegenExec stage ? stage.child() : plan;
        List<? extends NamedExpression> columns = CollectionConverters.asJava(plan.output());
        if (plan instanceof ProjectExec projection) {
            columns = CollectionConverters.asJava(projection.projectList());
            plan = projection.child();
        }
        if (!(plan instanceof ColumnarToRowExec transition)) {
            return Optional.empty();
        }
        List<ExprId> stored = CollectionConverters.asJava(plan.output()).stream()
                .map(Attribute::exprId)
                .toList();
        List<Integer> ordinals = columns.stream()
                .<Object>map(column -> column instanceof Alias alias ? alias.child() : column)
                .map(value -> value instanceof Attribute attribute ? stored.indexOf(attribute.exprId()) : -1)
                .toList();
        if (ordinals.contains(-1)) {
            return Optional.empty();
        }
        RDD<?> batches = transition.child().executeColumnar();
        RDD<?> configured = new SQLExecutionRDD((RDD<InternalRow>) batches, plan.conf());
        return Optional.of(new Scan(JavaRDD.fromRDD((RDD<ColumnarBatch>) configured, NarrowRdd.objectTag()), ordinals));
    }
}
