package io.sparktensor.spark.io.files;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.zip.ZipException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * A file as it was when it was found.
 *
 * @param label what errors call it
 */
public record SourceFile(FileAccess access, Path path, String label, long length, long modified)
        implements Serializable {

    /** Work that may fail to read. */
    public interface Attempt<T extends @Nullable Object> {
        T run() throws IOException;
    }

    /** Reads something from an open file. */
    public interface Reading<T> {
        T from(FSDataInputStream in) throws IOException;
    }

    public static SourceFile of(FileAccess access, FileStatus status, String label) {
        return new SourceFile(access, status.getPath(), label, status.getLen(), status.getModificationTime());
    }

    /**
     * Runs work on a file, and puts its label before any error. Failures that say nothing about the file, such as a
     * lost connection, are not turned into a user's error, so that Spark tries again.
     */
    public static <T extends @Nullable Object> T guarded(String label, Attempt<T> attempt) {
        try {
            return attempt.run();
        } catch (TensorException e) {
            throw e.at(label);
        } catch (EOFException e) {
            throw Kind.FILE.error("%s: it is truncated: the data ends early", label);
        } catch (ZipException e) {
            throw Kind.FILE.error("%s: its compressed data is damaged: %s", label, e.getMessage());
        } catch (FileNotFoundException
                | AccessControlException
                | FileSystemException
                | UnsupportedFileSystemException
                | ParentNotDirectoryException e) {
            throw Kind.FILE.error("%s: it cannot be opened: %s", label, e.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(label + ": " + e.getMessage(), e);
        }
    }

    public <T extends @Nullable Object> T guarded(Attempt<T> attempt) {
        return guarded(label, attempt);
    }

    /** Opens the file, reads, and closes it, all {@linkplain #guarded guarded}. */
    public <T> T read(Reading<T> reading) {
        return guarded(() -> {
            try (FSDataInputStream in = open()) {
                return reading.from(in);
            }
        });
    }

    /** Opens the file, unless it has changed: a lazy tensor must not mix old and new data. */
    public FSDataInputStream open() throws IOException {
        FileStatus now = access.status(path)
                .orElseThrow(() -> Kind.FILE.error("it is gone, or an executor cannot see it as the driver does"));
        if (now.getLen() != length || now.getModificationTime() != modified) {
            throw Kind.FILE.error("it has changed since it was opened; read it again");
        }
        return access.fileSystem(path).open(path);
    }

    public boolean isGzipped() {
        return Format.isGzipped(path.getName());
    }

    public static long totalLength(List<SourceFile> files) {
        return files.stream().mapToLong(SourceFile::length).sum();
    }
}
