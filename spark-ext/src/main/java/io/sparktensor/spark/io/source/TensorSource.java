package io.sparktensor.spark.io.source;

import io.sparktensor.core.TensorException.Kind;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What {@code format("tensor")} names. Reads are DataSource V2 scans. A write goes through the fallback that Spark
 * offers such sources, because a V2 write to a path has no mode that refuses to replace it. So does the read of one of
 * the {@link ArrowTables}, which is a scan of files as Spark knows it.
 */
public final class TensorSource
        implements TableProvider, DataSourceRegister, RelationProvider, CreatableRelationProvider {
    /** Spark asks one instance for the schema and then for the table, and opening may mean scanning text. */
    private @Nullable FileRows inferred;

    private boolean isTable;

    @Override
    public String shortName() {
        return "tensor";
    }

    /** Keeps Spark from inferring the schema of a path that is yet to be written. */
    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        Optional<Dataset<Row>> table = ArrowTables.open(SparkSession.active(), new SourceOptions(options));
        isTable = table.isPresent();
        inferred = isTable ? null : FileRows.open(new SourceOptions(options));
        return inferred == null ? table.orElseThrow().schema() : inferred.schema();
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> properties) {
        return new TensorTable(schema, new SourceOptions(new CaseInsensitiveStringMap(properties)), inferred, !isTable);
    }

    @Override
    public BaseRelation createRelation(SQLContext context, scala.collection.immutable.Map<String, String> parameters) {
        SourceOptions options =
                new SourceOptions(new CaseInsensitiveStringMap(CollectionConverters.asJava(parameters)));
        return ArrowTables.relation(ArrowTables.open(context.sparkSession(), options)
                .orElseThrow(() -> Kind.UNSUPPORTED.error(
                        "%s: read it with spark.read.format(\"tensor\"), or as a temporary view", options.path())));
    }

    @Override
    public BaseRelation createRelation(
            SQLContext context,
            SaveMode mode,
            scala.collection.immutable.Map<String, String> parameters,
            Dataset<Row> rows) {
        Saving.save(
                rows, mode, new SourceOptions(new CaseInsensitiveStringMap(CollectionConverters.asJava(parameters))));
        return new BaseRelation() {
            @Override
            public SQLContext sqlContext() {
                return context;
            }

            @Override
            public StructType schema() {
                return rows.schema();
            }
        };
    }
}
