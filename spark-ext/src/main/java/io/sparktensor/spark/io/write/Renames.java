package io.sparktensor.spark.io.write;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.FileAccess;
import io.sparktensor.spark.io.files.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Renames that are undone together if one of them fails. */
final class Renames {
    private final FileSystem fileSystem;
    private final Deque<Step> done = new ArrayDeque<>();

    private record Step(Path from, Path to) {}

    Renames(FileSystem fileSystem) {
        this.fileSystem = fileSystem;
    }

    /** Renames in one step, which replaces a file or an empty folder. */
    static void replace(FileSystem fileSystem, Path from, Path to) throws IOException {
        if (to.toUri().getScheme().equals("file") && fileSystem instanceof RawLocalFileSystem local) {
            // Hadoop deletes first, or copies where a rename fails.
            Files.move(local.pathToFile(from).toPath(), local.pathToFile(to).toPath(), StandardCopyOption.ATOMIC_MOVE);
        } else {
            FileUtil.rename(fileSystem, from, to, Options.Rename.OVERWRITE);
        }
    }

    /** Where a folder moves file by file, Zarr's metadata leaves first and comes last: missing chunks are no error. */
    void move(Path from, Path to) throws IOException {
        if (!FileAccess.renamesAtomically(to) && fileSystem.getFileStatus(from).isDirectory()) {
            for (String name : Format.ZARR_MARKS) {
                if (fileSystem.exists(new Path(from, name))) {
                    Path aside = new Path(to.getParent(), "." + to.getName() + "-" + name);
                    step(new Path(from, name), aside);
                    step(from, to);
                    step(aside, new Path(to, name));
                    return;
                }
            }
        }
        step(from, to);
    }

    private void step(Path from, Path to) throws IOException {
        try {
            replace(fileSystem, from, to);
            done.push(new Step(from, to));
        } catch (IOException | RuntimeException failure) {
            undo(failure);
            throw failure;
        }
    }

    private void undo(Exception failure) {
        for (Step step : done) {
            try {
                replace(fileSystem, step.to(), step.from());
            } catch (IOException | RuntimeException second) {
                TensorException error = Kind.FILE.error(
                        "the finished output could not be moved there, nor the old one back, which is kept as %s",
                        done.getLast().to());
                error.addSuppressed(failure);
                error.addSuppressed(second);
                throw error;
            }
        }
    }
}
