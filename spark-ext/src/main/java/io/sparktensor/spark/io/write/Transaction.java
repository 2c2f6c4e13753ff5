package io.sparktensor.spark.io.write;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.Manifest;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Some outputs in one folder, of which none is published before all are written. Closing it removes whatever is not
 * published. Lives on the driver.
 *
 * <p>Where a rename is one step, outputs are built in a hidden folder and moved. Elsewhere each output is a folder
 * whose files are written in place, under names of this write's own, and whose manifest is written last.
 */
public final class Transaction implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final String id = HexFormat.of().toHexDigits(RANDOM.nextLong());
    private final List<Target> targets;
    private final Target first;
    private final Map<Target, Manifest> manifests = new HashMap<>();
    private final Set<Path> unpublished = new LinkedHashSet<>();
    private final Path staging;

    private Transaction(List<Target> targets) {
        this.targets = targets;
        first = targets.get(0);
        targets.forEach(Target::requireWritable);
        staging = SourceFile.guarded(first.label(), () -> new Path(first.existingAncestor(), ".spark-tensor-" + id));
    }

    /** Writes one or more outputs that share a folder, and publishes them once all are complete. */
    public static void writeAll(List<? extends Stageable> outputs) {
        try (Transaction transaction =
                new Transaction(outputs.stream().map(Stageable::target).toList())) {
            outputs.forEach(output -> output.stage(transaction));
            transaction.commit();
        }
    }

    /** Returns where a target's single file, or its folder, is to be written. */
    Path file(Target target) throws IOException {
        return new Path(
                created(staging, new Path(staging, "outputs")), target.path().getName());
    }

    /** Returns a folder for parts that are joined later. */
    Path scratch(Target target) throws IOException {
        return created(staging, new Path(staging, "parts-" + targets.indexOf(target)));
    }

    /** Returns the folder for the files that a target's manifest will list. */
    Path dataFolder(Target target) throws IOException {
        if (target.isAtomic()) {
            return created(staging, new Path(file(target), Target.dataFolder(id)));
        }
        if (target.access()
                .status(target.path())
                .filter(status -> status.isFile())
                .isPresent()) {
            throw Kind.FILE.error(
                    "it is a file, which this file system cannot replace by shards in one step; remove it first");
        }
        Path folder = new Path(target.path(), Target.dataFolder(id));
        return created(target.access().status(target.path()).isPresent() ? folder : target.path(), folder);
    }

    /** Records the manifest of a target whose files are written, and removes those of attempts that lost. */
    void describe(Target target, Manifest manifest) throws IOException {
        Set<String> listed = manifest.files().stream()
                .map(file -> new Path(file.path()).getName())
                .collect(Collectors.toSet());
        for (var stray : target.fileSystem().listStatus(dataFolder(target), path -> !listed.contains(path.getName()))) {
            target.fileSystem().delete(stray.getPath(), false);
        }
        manifests.put(target, manifest);
        if (target.isAtomic()) {
            write(target, file(target), manifest);
        }
    }

    /** Publishes all targets. If their folder is new, they appear in one step. */
    private void commit() {
        targets.forEach(Target::requireWritable);
        Target folder = new Target(first.access(), first.path().getParent(), first.label(), false, false);
        if (first.isAtomic()
                && SourceFile.guarded(
                        first.label(),
                        () -> first.access().status(folder.path()).isEmpty())) {
            SourceFile.guarded(first.label(), () -> {
                folder.publishWhole(file(first).getParent(), aside(first));
                return true;
            });
            return;
        }
        for (Target target : targets) {
            SourceFile.guarded(target.label(), () -> publish(target));
        }
    }

    @Override
    public void close() {
        SourceFile.guarded(first.label(), () -> {
            for (Path path : unpublished) {
                first.fileSystem().delete(path, true);
                hooked().cancelDeleteOnExit(path);
            }
            return true;
        });
    }

    private boolean publish(Target target) throws IOException {
        Manifest manifest = manifests.get(target);
        if (manifest == null) {
            target.publishWhole(file(target), aside(target));
        } else if (target.isAtomic()) {
            target.publishFolder(file(target), id, aside(target));
        } else {
            // From here on the files may be the output's, so a failure must leave them.
            for (Path path : List.of(target.path(), new Path(target.path(), Target.dataFolder(id)))) {
                unpublished.remove(path);
                hooked().cancelDeleteOnExit(path);
            }
            write(target, target.path(), manifest);
            target.removeOtherWrites(id);
        }
        return true;
    }

    /** Returns where an old output waits. It is outside the staging folder, which is removed whatever happens. */
    private Path aside(Target target) {
        return staging.suffix("-old-" + targets.indexOf(target));
    }

    private static void write(Target target, Path folder, Manifest manifest) throws IOException {
        try (OutputStream out = target.access().create(new Path(folder, Manifest.FILE_NAME))) {
            out.write(manifest.toBytes());
        }
    }

    /** Makes a folder, and notes that its root goes when the transaction or the JVM ends. */
    private Path created(Path root, Path folder) throws IOException {
        if (!first.fileSystem().mkdirs(folder)) {
            throw Kind.FILE.error(
                    "no folder can be made in %s", root.getParent().toUri().getPath());
        }
        if (unpublished.add(root)) {
            hooked().deleteOnExit(root);
        }
        return folder;
    }

    /** Only the instance that Hadoop caches is closed at exit. */
    private FileSystem hooked() throws IOException {
        return staging.getFileSystem(first.access().configuration());
    }
}
