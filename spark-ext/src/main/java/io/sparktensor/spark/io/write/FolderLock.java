package io.sparktensor.spark.io.write;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.FileAccess;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Lets one writer at a time publish into a folder. It is held for a few renames, never while outputs are computed. */
record FolderLock(FileSystem fileSystem, Path file) implements Closeable {
    /** A lock of this age was left by a writer that was killed. */
    private static final Duration ABANDONED = Duration.ofMinutes(1);

    private static final long POLL_MILLIS = 20;

    static FolderLock acquire(FileAccess access, Path folder) throws IOException {
        FolderLock lock = new FolderLock(access.fileSystem(folder), new Path(folder, ".spark-tensor-lock"));
        while (!lock.create()) {
            long oldest = System.currentTimeMillis() - ABANDONED.toMillis();
            if (access.status(lock.file)
                    .filter(status -> status.getModificationTime() < oldest)
                    .isPresent()) {
                if (!lock.fileSystem.delete(lock.file, false)
                        && access.status(lock.file).isPresent()) {
                    throw Kind.FILE.error("the abandoned lock %s cannot be removed", lock.file);
                }
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting for " + lock.file);
            }
        }
        return lock;
    }

    private boolean create() throws IOException {
        try {
            if (fileSystem instanceof RawLocalFileSystem local) {
                // Hadoop looks first and creates then, so that two writers may both succeed.
                Files.createFile(local.pathToFile(file).toPath());
            } else {
                FSDataOutputStreamBuilder<?, ?> builder =
                        fileSystem.createFile(file).overwrite(false).recursive();
                builder.opt("fs.option.create.conditional.overwrite", true);
                builder.build().close();
            }
            return true;
        } catch (FileAlreadyExistsException | org.apache.hadoop.fs.FileAlreadyExistsException held) {
            return false;
        } catch (IOException e) {
            // HDFS and S3 have errors of their own for a file that another client is creating.
            if (fileSystem.exists(file)) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        fileSystem.delete(file, false);
    }
}
