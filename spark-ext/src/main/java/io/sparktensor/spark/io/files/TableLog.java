package io.sparktensor.spark.io.files;

import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;

/** The kinds of table whose log says which of its files count. Only their own sources for Spark can read them. */
public enum TableLog {
    DELTA("a Delta table", "delta", "io.delta:delta-spark_%s_2.13"),
    ICEBERG("an Iceberg table", "iceberg", "org.apache.iceberg:iceberg-spark-runtime-%s_2.13"),
    HUDI("a Hudi table", "hudi", "org.apache.hudi:hudi-spark%s-bundle_2.13"),
    STREAM("the output of a stream", "parquet", "org.apache.spark:spark-sql_2.13");

    private static final String ICEBERG_METADATA = ".metadata.json";

    private final String description;
    private final String source;
    private final String artifact;

    TableLog(String description, String source, String artifact) {
        this.description = description;
        this.source = source;
        this.artifact = artifact;
    }

    /** Returns the kind of table that a folder is, or that one of Iceberg's metadata files describes. */
    public static Optional<TableLog> of(FileAccess access, FileStatus found) throws IOException {
        Path path = found.getPath();
        if (!found.isDirectory()) {
            return path.getName().endsWith(ICEBERG_METADATA) ? Optional.of(ICEBERG) : Optional.empty();
        }
        if (access.status(new Path(path, "_delta_log")).isPresent()) {
            return Optional.of(DELTA);
        }
        if (access.status(new Path(path, ".hoodie")).isPresent()) {
            return Optional.of(HUDI);
        }
        if (lists(access, new Path(path, "metadata"), file -> file.getName().contains(ICEBERG_METADATA))) {
            return Optional.of(ICEBERG);
        }
        boolean stream = access.status(new Path(path, "_spark_metadata")).isPresent()
                && lists(access, path, file -> file.getName().endsWith(".parquet") || FolderColumns.isPartition(file));
        return stream ? Optional.of(STREAM) : Optional.empty();
    }

    /** Refuses a folder that is such a table, or the data or a partition of one: its files may include removed rows. */
    public static void requireNone(FileAccess access, Path folder) throws IOException {
        for (Path path = folder; path != null; path = path.getParent()) {
            Optional<FileStatus> status = access.status(path);
            Optional<TableLog> log = status.isEmpty() ? Optional.empty() : of(access, status.get());
            if (log.isPresent()) {
                throw Kind.UNSUPPORTED.error(
                        "its files belong to %s, and may include rows that its log has removed; read the whole of %s, as a tensor or with format(\"%s\")",
                        log.get(), path, log.get().source);
            }
            if (!FolderColumns.isPartition(path) && !path.getName().equals("data")) {
                return;
            }
        }
    }

    private static boolean lists(FileAccess access, Path folder, PathFilter filter) throws IOException {
        return access.status(folder).filter(FileStatus::isDirectory).isPresent()
                && access.fileSystem(folder).listStatus(folder, filter).length > 0;
    }

    /** Returns the name of its source in Spark. */
    public String source() {
        return source;
    }

    /** Returns the Maven package with that source for a version of Spark. */
    public String packageFor(String sparkVersion) {
        return artifact.replace("%s", sparkVersion.replaceFirst("^(\\d+\\.\\d+).*", "$1"));
    }

    @Override
    public String toString() {
        return description;
    }
}
