package io.sparktensor.spark.io.write;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.Format;
import io.sparktensor.spark.io.files.Manifest;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Some outputs in one folder, of which none is published before all are written. Closing it removes whatever is not
 * published. Lives on the driver.
 *
 * <p>Where a rename is one step, outputs are built in a hidden folder and moved. Elsewhere each output is a folder
 * whose files are written in place, under names of this write's own, and whose manifest is written last. A writer
 * whose path has changed since it began is refused.
 */
public final class Transaction implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final String id = HexFormat.of().toHexDigits(RANDOM.nextLong());
    private final List<Target> targets;
    private final Target first;
    private final Map<Target, Manifest> manifests = new HashMap<>();
    private final Set<Path> unpublished = new LinkedHashSet<>();
    private final Map<Target, String> versions = new HashMap<>();
    private final Map<Target, Permissions> replaced = new HashMap<>();
    private final @Nullable Run run;
    private final Path staging;

    private Transaction(List<Target> targets, @Nullable Run run) {
        this.targets = targets;
        this.run = run;
        first = targets.get(0);
        for (Target target : targets) {
            SourceFile.guarded(target.label(), () -> versions.put(target, target.version()));
            target.requireWritable();
            SourceFile.guarded(target.label(), () -> notePermissions(target));
        }
        staging = SourceFile.guarded(first.label(), () -> new Path(first.existingAncestor(), ".spark-tensor-" + id));
    }

    /** Writes one output. */
    public static void write(Stageable output) {
        write(List.of(output), null);
    }

    /** Writes the outputs of a run, which share a folder, and publishes them once all are complete. */
    public static void write(List<? extends Stageable> outputs, @Nullable Run run) {
        try (Transaction transaction =
                new Transaction(outputs.stream().map(Stageable::target).toList(), run)) {
            outputs.forEach(output -> output.stage(transaction));
            transaction.commit();
        }
    }

    private boolean notePermissions(Target target) throws IOException {
        Optional<FileStatus> old = target.status();
        if (old.isPresent() && target.exists()) {
            replaced.put(target, Permissions.of(target.fileSystem(), old.get()));
        }
        return true;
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
        return created(folder, folder);
    }

    /** Records the manifest of a target whose files are written, and removes those of attempts that lost. */
    void describe(Target target, Manifest manifest) throws IOException {
        Set<String> listed =
                manifest.allFiles().map(file -> new Path(file.path()).getName()).collect(Collectors.toSet());
        for (var stray : target.fileSystem().listStatus(dataFolder(target), path -> !listed.contains(path.getName()))) {
            target.fileSystem().delete(stray.getPath(), false);
        }
        manifests.put(target, manifest);
        if (target.isAtomic()) {
            write(new Path(file(target), Manifest.FILE_NAME), manifest.toBytes());
        }
    }

    private void commit() {
        String label = run == null ? first.label() : first.folder().label();
        if (SourceFile.guarded(label, this::publishAsNewFolder)) {
            return;
        }
        List<Path> obsolete = new ArrayList<>();
        FolderLock lock = SourceFile.guarded(
                label, () -> FolderLock.acquire(first.access(), first.folder().path()));
        try (lock) {
            targets.forEach(this::requireUnchanged);
            SourceFile.guarded(label, () -> obsolete.addAll(publish()));
        } catch (IOException e) {
            throw new UncheckedIOException(label + ": " + e.getMessage(), e);
        }
        unpublished.addAll(obsolete);
    }

    /** Gives the outputs their permissions. If their folder is new, they then appear in one step. */
    private boolean publishAsNewFolder() throws IOException {
        FileSystem fileSystem = first.fileSystem();
        for (Target target : targets) {
            Permissions old = replaced.get(target);
            if (old != null) {
                old.applyTo(fileSystem, isStaged(target) ? file(target) : dataFolder(target));
            }
        }
        Target folder = first.folder();
        if (folder.status().isPresent()) {
            return false;
        }
        if (first.isAtomic()) {
            Path staged = file(first).getParent();
            if (run != null && run.isListed()) {
                write(new Path(staged, Run.FILE_NAME), run.listing(fingerprints(staged)));
            }
            fileSystem.mkdirs(folder.path().getParent());
            try {
                Renames.replace(fileSystem, staged, folder.path());
                return true;
            } catch (IOException e) {
                if (folder.status().isEmpty()) {
                    throw e;
                }
            }
        }
        fileSystem.mkdirs(folder.path());
        return false;
    }

    private void requireUnchanged(Target target) {
        if (!SourceFile.guarded(target.label(), target::version).equals(versions.get(target))) {
            throw Kind.FILE.error(
                    "%s: another writer wrote it while this output was made; that output stays, and this one is dropped",
                    target.label());
        }
        target.requireWritable();
    }

    /** All old outputs leave before a new one comes, so that even a kill mixes no two runs. Returns what may now go. */
    private List<Path> publish() throws IOException {
        FileSystem fileSystem = first.fileSystem();
        List<Target> leftovers = run == null ? List.of() : run.leftovers();
        List<Path> obsolete = new ArrayList<>();
        Renames renames = new Renames(fileSystem);
        if (targets.size() > 1 || !leftovers.isEmpty() || !replaceInOneStep(first, obsolete)) {
            List<Target> moved = targets.stream().filter(this::isStaged).toList();
            for (Target old : Stream.concat(moved.stream(), leftovers.stream()).toList()) {
                if (!old.isAtomic() && !moved.contains(old)) {
                    obsolete.add(old.path());
                } else if (old.status().isPresent()) {
                    // Outside the staging folder, which is removed whatever happens.
                    Path aside = staging.suffix("-old-" + old.path().getName());
                    renames.move(old.path(), aside);
                    obsolete.add(aside);
                }
            }
            for (Target target : targets) {
                if (isStaged(target)) {
                    renames.move(file(target), target.path());
                } else {
                    replaceInOneStep(target, obsolete);
                }
            }
        }
        for (Target target : targets) {
            // Hadoop would check the new file against the old one's checksums.
            fileSystem.delete(
                    target.sibling("." + target.path().getName() + ".crc").path(), false);
        }
        if (run != null && run.isListed()) {
            Path list = first.sibling(Run.FILE_NAME).path();
            Path staged = first.isAtomic() ? new Path(staging, Run.FILE_NAME) : list;
            write(staged, run.listing(fingerprints(list.getParent())));
            if (first.isAtomic()) {
                Renames.replace(fileSystem, staged, list);
            }
        }
        return obsolete;
    }

    /** Replaces a file by a file, or a folder's manifest by another. Returns false for anything else. */
    private boolean replaceInOneStep(Target target, List<Path> obsolete) throws IOException {
        FileSystem fileSystem = target.fileSystem();
        Manifest manifest = manifests.get(target);
        boolean intoFolder = target.status().filter(FileStatus::isDirectory).isPresent();
        if (manifest == null
                && !intoFolder
                && fileSystem.getFileStatus(file(target)).isFile()) {
            Renames.replace(fileSystem, file(target), target.path());
            return true;
        }
        if (manifest == null
                || !intoFolder
                || Format.zarrMark(target.access(), target.path()).isPresent()) {
            return false;
        }
        Path data = new Path(target.path(), Target.dataFolder(id));
        Path listing = new Path(target.path(), Manifest.FILE_NAME);
        List<Path> older = target.otherWrites(id);
        if (target.isAtomic()) {
            Renames renames = new Renames(fileSystem);
            renames.move(new Path(file(target), data.getName()), data);
            renames.move(new Path(file(target), listing.getName()), listing);
        } else {
            // From here on the files may be the output's, so a failure must leave them.
            unpublished.remove(data);
            hooked().cancelDeleteOnExit(data);
            write(listing, manifest.toBytes());
            if (replaced.containsKey(target)) {
                replaced.get(target).applyTo(fileSystem, listing);
            }
        }
        obsolete.addAll(older);
        return true;
    }

    /** Tells whether an output is built in the staging folder, and not in place. */
    private boolean isStaged(Target target) {
        return target.isAtomic() || !manifests.containsKey(target);
    }

    private Map<Target, String> fingerprints(Path folder) throws IOException {
        Map<Target, String> fingerprints = new HashMap<>();
        for (Target target : targets) {
            Path path = new Path(folder, target.path().getName());
            fingerprints.put(target, new Target(target.access(), path, target.label(), false, false).fingerprint());
        }
        return fingerprints;
    }

    @Override
    public void close() {
        SourceFile.guarded(first.label(), () -> {
            for (Path path : unpublished) {
                first.fileSystem().delete(path, true);
                hooked().cancelDeleteOnExit(path);
            }
            for (Target target : targets) {
                if (!target.isAtomic()
                        && target.status().filter(FileStatus::isDirectory).isPresent()
                        && target.fileSystem().listStatus(target.path()).length == 0) {
                    target.fileSystem().delete(target.path(), false);
                }
            }
            return true;
        });
    }

    private void write(Path file, byte[] bytes) throws IOException {
        try (OutputStream out = first.access().create(file)) {
            out.write(bytes);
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
            for (Permissions old : replaced.values()) {
                old.shield(first.fileSystem(), root);
            }
        }
        return folder;
    }

    /** Only the instance that Hadoop caches is closed at exit. */
    private FileSystem hooked() throws IOException {
        return staging.getFileSystem(first.access().configuration());
    }
}
