package io.sparktensor.spark.io.write;

import io.sparktensor.spark.io.files.SourceFile;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;

/** A DataFrame on its way to a path, as the folder of Parquet parts that Spark writes. Lives on the driver. */
public record TableOutput(Target target, Dataset<?> rows) implements Stageable {
    @Override
    public void stage(Transaction transaction) {
        Path staged = SourceFile.guarded(target.label(), () -> transaction.file(target));
        rows.write().parquet(staged.toString());
    }
}
