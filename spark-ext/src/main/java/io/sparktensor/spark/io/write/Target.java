package io.sparktensor.spark.io.write;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.FileAccess;
import io.sparktensor.spark.io.files.Manifest;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;

/**
 * A path that is to hold an output: whether it may be written, and the last step that makes it the new output.
 *
 * @param table whether the output is a {@link TableOutput}, and not a tensor
 */
public record Target(FileAccess access, Path path, String label, boolean overwrite, boolean table) {
    /** The folder, inside an output, that holds the files of one write. */
    private static final Pattern DATA_FOLDER = Pattern.compile("data-[0-9a-f]{16}");

    /** A file of Spark's Parquet writer, or Hadoop's checksums of one. */
    private static final Pattern TABLE_PART = Pattern.compile("\\.?(_SUCCESS|part-.*\\.parquet)(\\.crc)?");

    public static Target of(FileAccess access, String name, boolean overwrite) {
        return new Target(access, SourceFile.guarded(name, () -> access.qualified(name)), name, overwrite, false);
    }

    public Target forTable() {
        return new Target(access, path, label, overwrite, true);
    }

    static String dataFolder(String writeId) {
        return "data-" + writeId;
    }

    public boolean isAtomic() {
        return FileAccess.renamesAtomically(path);
    }

    /** Tells whether there is a finished output, or a file or folder of the user's. */
    public boolean exists() {
        return SourceFile.guarded(label, () -> {
            Optional<FileStatus> status = access.status(path);
            return status.isPresent()
                    && (status.get().isFile() || !children().stream().allMatch(Target::isData));
        });
    }

    /** Refuses a path that is in use, unless it is a file or an output and may be replaced. */
    public void requireWritable() {
        SourceFile.guarded(label, () -> {
            Optional<FileStatus> status = access.status(path);
            if (status.isEmpty()) {
                return existingAncestor();
            }
            if (status.get().isDirectory() && !isOutputFolder()) {
                throw Kind.FILE.error(
                        "it is a folder that is not, or not only, an output of spark-tensor; such a folder is never replaced");
            }
            if (!overwrite && exists()) {
                throw Kind.FILE.error("it exists; replace it with --overwrite");
            }
            return path;
        });
    }

    /** Returns the nearest folder above the path that exists. */
    Path existingAncestor() throws IOException {
        for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
            Optional<FileStatus> status = access.status(folder);
            if (status.isPresent() && !status.get().isDirectory()) {
                throw Kind.FILE.error(
                        "%s is a file, where a folder is needed", folder.toUri().getPath());
            }
            if (status.isPresent()) {
                return folder;
            }
        }
        throw Kind.FILE.error("it is in no folder");
    }

    /** Moves a finished file, or a folder that is not to be merged, into place. The old one goes only after that. */
    void publishWhole(Path staged, Path aside) throws IOException {
        FileSystem fileSystem = fileSystem();
        fileSystem.mkdirs(path.getParent());
        Optional<FileStatus> old = access.status(path);
        // A rename replaces a file in one step, but neither a folder nor a file by a folder.
        boolean setAside = old.isPresent()
                && (old.get().isDirectory() || fileSystem.getFileStatus(staged).isDirectory());
        if (setAside) {
            move(path, aside);
        }
        try {
            move(staged, path);
        } catch (IOException | RuntimeException e) {
            if (setAside) {
                restore(aside, e);
            }
            throw e;
        }
        if (setAside) {
            fileSystem.delete(aside, true);
        }
        // Hadoop would check the new file against the old one's checksums.
        fileSystem.delete(new Path(path.getParent(), "." + path.getName() + ".crc"), false);
    }

    private void restore(Path aside, Exception failure) {
        try {
            move(aside, path);
        } catch (IOException | RuntimeException second) {
            TensorException error = Kind.FILE.error(
                    "the finished output could not be moved there, nor the old one back, which is kept as %s", aside);
            error.addSuppressed(failure);
            error.addSuppressed(second);
            throw error;
        }
    }

    /** Publishes a staged folder. An older output stays whole until its manifest is replaced. */
    void publishFolder(Path staged, String writeId, Path aside) throws IOException {
        Optional<FileStatus> old = access.status(path);
        if (old.isEmpty() || old.get().isFile()) {
            publishWhole(staged, aside);
            return;
        }
        move(new Path(staged, dataFolder(writeId)), new Path(path, dataFolder(writeId)));
        move(new Path(staged, Manifest.FILE_NAME), new Path(path, Manifest.FILE_NAME));
        removeOtherWrites(writeId);
    }

    void removeOtherWrites(String writeId) throws IOException {
        for (FileStatus child : children()) {
            if (isData(child) && !child.getPath().getName().equals(dataFolder(writeId))) {
                fileSystem().delete(child.getPath(), true);
            }
        }
    }

    FileSystem fileSystem() throws IOException {
        return access.fileSystem(path);
    }

    private void move(Path from, Path to) throws IOException {
        // Hadoop's replacing rename deletes first on a local disk, where the plain one replaces in one step.
        if (!to.toUri().getScheme().equals("file")) {
            FileUtil.rename(fileSystem(), from, to, Options.Rename.OVERWRITE);
        } else if (!fileSystem().rename(from, to)) {
            throw Kind.FILE.error("the finished output could not be moved there");
        }
    }

    private boolean isOutputFolder() throws IOException {
        for (FileStatus child : children()) {
            boolean own = table ? isTablePart(child) : isData(child) || isOwnManifest(child);
            if (!own) {
                return false;
            }
        }
        return true;
    }

    private boolean isOwnManifest(FileStatus child) {
        return child.isFile()
                && child.getPath().getName().equals(Manifest.FILE_NAME)
                && SourceFile.of(access, child, label).read(Manifest::isOurs);
    }

    private List<FileStatus> children() throws IOException {
        return List.of(fileSystem().listStatus(path));
    }

    private static boolean isTablePart(FileStatus child) {
        return child.isFile() && TABLE_PART.matcher(child.getPath().getName()).matches();
    }

    private static boolean isData(FileStatus child) {
        return child.isDirectory()
                && DATA_FOLDER.matcher(child.getPath().getName()).matches();
    }
}
