package io.sparktensor.jobs;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A folder of Parquet parts that a command writes beside its tensors, and that appears only after they have. */
final class TableOutput {
    private final String name;
    private final Path path;
    private final FileSystem files;

    /** Refuses a path that is in use, unless it holds such a table and may be replaced. */
    TableOutput(String name, Configuration settings, boolean overwrite) throws IOException {
        this.name = name;
        this.path = new Path(name);
        this.files = path.getFileSystem(settings);
        if (!files.exists(path)) {
            return;
        }
        if (files.getFileStatus(path).isDirectory()
                && !Stream.of(files.listStatus(path)).allMatch(TableOutput::isPart)) {
            throw new TensorException(
                    Kind.FILE, name + ": it holds more than a table; such a folder is never replaced");
        }
        if (!overwrite) {
            throw new TensorException(Kind.FILE, name + ": it exists; replace it with --overwrite");
        }
    }

    /** Writes the table under a hidden name, then the other outputs, and then moves the table into place. */
    void write(Dataset<Row> table, Runnable otherOutputs) throws IOException {
        Path hidden = new Path(path.getParent(), ".spark-tensor-" + UUID.randomUUID());
        Path fresh = new Path(hidden, "new");
        Path old = new Path(hidden, "old");
        try {
            table.write().parquet(fresh.toString());
            otherOutputs.run();
            if (files.exists(path) && !files.rename(path, old)) {
                throw new TensorException(Kind.FILE, name + ": the old output could not be moved away");
            }
            if (!files.rename(fresh, path)) {
                files.rename(old, path);
                throw new TensorException(Kind.FILE, name + ": the finished output could not be moved there");
            }
        } finally {
            files.delete(hidden, true);
        }
    }

    private static boolean isPart(FileStatus child) {
        return child.isFile() && child.getPath().getName().matches("_SUCCESS|part-.*\\.parquet");
    }
}
