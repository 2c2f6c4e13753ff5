package io.sparktensor.spark.io.files;

import com.google.common.collect.MapMaker;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.runtime.Sessions;
import io.sparktensor.spark.runtime.SqlInternals;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** A session's Hadoop configuration, in a form that tasks can take along. */
public final class FileAccess implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int BUFFER_BYTES = 1 << 16;
    private static final Set<String> ATOMIC_RENAME =
            Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "ofs", "o3fs");

    /** Spark frees a broadcast once its first object is garbage, so a copy that comes back from a task must not replace it. */
    private static final Map<UUID, FileAccess> ORIGINALS =
            new MapMaker().weakValues().makeMap();

    private final UUID id = UUID.randomUUID();
    private final Broadcast<SerializableConfiguration> configuration;

    public FileAccess(SparkSession spark) {
        configuration = Sessions.context(spark)
                .broadcast(new SerializableConfiguration(SqlInternals.hadoopConfiguration(spark)));
        ORIGINALS.put(id, this);
    }

    private Object readResolve() {
        return ORIGINALS.getOrDefault(id, this);
    }

    public Configuration configuration() {
        return configuration.value().value();
    }

    /** Returns a user's path with its scheme and working directory, so that it means the same on every machine. */
    public Path qualified(String name) throws IOException {
        try {
            Path path = new Path(name);
            return fileSystem(path).makeQualified(path);
        } catch (IllegalArgumentException e) {
            throw Kind.FILE.error(
                    "it is no valid path%s", name.contains(":") ? "; put ./ before a name with a colon" : "");
        }
    }

    /** Local files are reached without Hadoop's checksum layer, which is slow and leaves a hidden file beside each. */
    public FileSystem fileSystem(Path path) throws IOException {
        FileSystem fileSystem = path.getFileSystem(configuration());
        return fileSystem instanceof LocalFileSystem local ? local.getRaw() : fileSystem;
    }

    public Optional<FileStatus> status(Path path) throws IOException {
        try {
            return Optional.of(fileSystem(path).getFileStatus(path));
        } catch (FileNotFoundException e) {
            return Optional.empty();
        }
    }

    /** Tells whether a rename is known to be one step. Object stores copy and delete. */
    public static boolean renamesAtomically(Path qualified) {
        return ATOMIC_RENAME.contains(qualified.toUri().getScheme());
    }

    /** Creates or replaces a file in a folder that exists: a late task must not bring back one that was cleaned up. */
    public OutputStream create(Path path) throws IOException {
        FileSystem fileSystem = fileSystem(path);
        return renamesAtomically(path)
                ? fileSystem
                        .createFile(path)
                        .overwrite(true)
                        .bufferSize(BUFFER_BYTES)
                        .build()
                : fileSystem.create(path, true, BUFFER_BYTES);
    }
}
