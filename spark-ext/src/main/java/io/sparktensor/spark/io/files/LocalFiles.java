package io.sparktensor.spark.io.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local disks. Without its native library, Hadoop would start a {@code chmod} for each file that it creates. */
final class LocalFiles extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
        java.nio.file.Path file = pathToFile(path).toPath();
        PosixFileAttributeView modes = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        // The command also keeps the bit by which a folder hands down its group.
        if (modes == null || permission.getStickyBit() || Files.isDirectory(file)) {
            super.setPermission(path, permission);
        } else {
            modes.setPermissions(PosixFilePermissions.fromString(permission.getUserAction().SYMBOL
                    + permission.getGroupAction().SYMBOL
                    + permission.getOtherAction().SYMBOL));
        }
    }
}
