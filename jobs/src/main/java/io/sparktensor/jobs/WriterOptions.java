package io.sparktensor.jobs;

import io.sparktensor.spark.TensorFormat;
import io.sparktensor.spark.TensorWriter;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a command writes tensors. */
final class WriterOptions {
    @Option(names = "--format", paramLabel = "FORMAT", description = "The output's format: ${COMPLETION-CANDIDATES}.")
    @Nullable
    TensorFormat format;

    @Option(names = "--overwrite", description = "Replace an earlier output.")
    boolean overwrite;

    TensorWriter writer(SparkSession spark) {
        TensorWriter writer = TensorWriter.on(spark).overwrite(overwrite);
        return format == null ? writer : writer.format(format);
    }
}
