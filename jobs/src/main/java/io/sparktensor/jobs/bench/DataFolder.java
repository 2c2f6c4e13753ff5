package io.sparktensor.jobs.bench;

import io.sparktensor.jobs.cli.TextFiles;
import io.sparktensor.spark.TensorWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** The files of a benchmark: inputs, which are written once, and the outputs of single runs. */
record DataFolder(SparkSession spark, String path) {
    private static final long ELEMENTS_PER_PART = 24_000_000;

    Optional<String> find(Input input) {
        return Optional.of(fileOf(input)).filter(this::exists);
    }

    /** Writes whatever files the problem's inputs still lack. */
    void store(Problem problem) {
        if (problem.workload().readsTable()) {
            table(problem);
        }
        for (Input input : problem.inputs()) {
            if (find(input).isEmpty()) {
                TensorWriter.on(spark).write(input.generate(spark), fileOf(input));
            }
        }
    }

    /** Returns a Parquet folder with the columns {@code id} and {@code embedding}, written with Spark's defaults. */
    String table(Problem problem) {
        Keys keys = problem.workload().keys();
        String table = path + "/" + problem.tall() + "-" + keys + ".parquet";
        if (!exists(table + "/_SUCCESS")) {
            problem.tall()
                    .generate(spark)
                    .toColumn("id", "embedding")
                    .selectExpr(keys.ofRowNumber + " AS id", "embedding")
                    .write()
                    .mode("overwrite")
                    .option("maxRecordsPerFile", Math.max(1, ELEMENTS_PER_PART / problem.columns()))
                    .parquet(table);
        }
        return table;
    }

    String newOutput() {
        return path + "/scores-" + UUID.randomUUID() + ".parquet";
    }

    void delete(String file) {
        try {
            Path doomed = new Path(file);
            doomed.getFileSystem(spark.sparkContext().hadoopConfiguration()).delete(doomed, true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String fileOf(Input input) {
        return path + "/" + input + ".npy";
    }

    private boolean exists(String file) {
        return new TextFiles(spark.sparkContext().hadoopConfiguration()).exists(file);
    }
}
