package io.sparktensor.spark.io.source;

import io.sparktensor.spark.io.columnar.ArrowRows;
import io.sparktensor.spark.io.files.FileAccess;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.Serializable;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** The files of {@link ArrowTables} as one of Spark's formats, so that Spark partitions, prunes and commits them. */
public final class ArrowTableFormat implements FileFormat {
    /** The options of a write: Spark's schema of the table, and Arrow's of its tensor columns, as JSON. */
    static final String TABLE = "table";

    static final String TENSORS = "tensors";

    /** The caller gives the schema. */
    @Override
    public Option<StructType> inferSchema(SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
        return Option.empty();
    }

    @Override
    public OutputWriterFactory prepareWrite(
            SparkSession spark, org.apache.hadoop.mapreduce.Job job, Map<String, String> options, StructType schema) {
        return new ArrowTableWriter.Factory(
                options.apply(TABLE), SourceFile.guarded(TENSORS, () -> Schema.fromJSON(options.apply(TENSORS))));
    }

    @Override
    public boolean isSplitable(SparkSession spark, Map<String, String> options, Path path) {
        return true;
    }

    @Override
    public Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> buildReader(
            SparkSession spark,
            StructType data,
            StructType partitions,
            StructType wanted,
            Seq<Filter> filters,
            Map<String, String> options,
            Configuration configuration) {
        FileAccess access = new FileAccess(spark);
        return (Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> & Serializable) part -> {
            SourceFile file = new SourceFile(
                    access, part.toPath(), part.toPath().toString(), part.fileSize(), part.modificationTime());
            return CollectionConverters.asScala(
                    new ArrowRows(file).read(wanted, part.start(), part.start() + part.length()));
        };
    }

    @Override
    public String toString() {
        return "tensor";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ArrowTableFormat;
    }

    @Override
    public int hashCode() {
        return ArrowTableFormat.class.hashCode();
    }
}
