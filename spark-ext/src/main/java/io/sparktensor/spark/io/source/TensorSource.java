package io.sparktensor.spark.io.source;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What {@code format("tensor")} names. Reads are DataSource V2 scans. A write goes through the fallback that Spark
 * offers such sources, because a V2 write to a path has no mode that refuses to replace it.
 */
public final class TensorSource implements TableProvider, DataSourceRegister, CreatableRelationProvider {
    /** Spark asks one instance for the schema and then for the table, and opening may mean scanning text. */
    private @Nullable FileRows inferred;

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
        inferred = FileRows.open(new SourceOptions(options));
        return inferred.schema();
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> properties) {
        return new TensorTable(schema, new SourceOptions(new CaseInsensitiveStringMap(properties)), inferred);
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
