package io.sparktensor.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** Writes small texts to any file system that Hadoop knows. */
public record TextFiles(Configuration settings) {
    /** Refuses a file that could not be written, before the work that fills it. */
    public void checkWritable(String file, boolean overwrite) throws IOException {
        Path path = new Path(file);
        FileSystem files = fileSystem(path);
        if (!overwrite && files.exists(path)) {
            throw new TensorException(Kind.FILE, file + ": exists already; --overwrite replaces it");
        }
        if (files.exists(path.getParent())
                && !files.getFileStatus(path.getParent()).isDirectory()) {
            throw new TensorException(Kind.FILE, path.getParent() + ": is a file, not a folder");
        }
    }

    /** Takes any text: what is no path does not exist. */
    public boolean exists(String file) {
        try {
            Path path = new Path(file);
            return fileSystem(path).exists(path);
        } catch (IOException | IllegalArgumentException noPath) {
            return false;
        }
    }

    public void write(String file, String text) throws IOException {
        Path path = new Path(file);
        FileSystem files = fileSystem(path);
        FsPermission kept = files.exists(path) ? files.getFileStatus(path).getPermission() : null;
        try (OutputStream stream = files.create(path, true)) {
            if (kept != null && !kept.equals(files.getFileStatus(path).getPermission())) {
                files.setPermission(path, kept);
            }
            stream.write(text.getBytes(UTF_8));
        }
    }

    private FileSystem fileSystem(Path path) throws IOException {
        FileSystem files = path.getFileSystem(settings);
        return files instanceof LocalFileSystem local ? local.getRaw() : files; // which leaves no .crc files
    }
}
