package io.sparktensor.spark.io;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.format.NpyHeader;
import io.sparktensor.format.RawLayout;
import io.sparktensor.format.SafetensorsHeader;
import io.sparktensor.program.Source;
import io.sparktensor.spark.io.files.SourceFile;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.util.List;

/** A tensor whose elements lie uncompressed in a file, as in npy and safetensors. */
record RawFile(SourceFile file, RawLayout layout) implements Source.Portable {
    static RawFile npy(SourceFile file) {
        return new RawFile(file, file.read(in -> NpyHeader.read(in, file.length())));
    }

    static List<String> safetensorsEntries(SourceFile file) {
        return file.read(in -> SafetensorsHeader.read(in, file.length()).names());
    }

    /** Returns the entry with a name, or nothing if the file lacks it. */
    static List<RawFile> safetensors(SourceFile file, String entry) {
        return file.read(in -> {
            SafetensorsHeader header = SafetensorsHeader.read(in, file.length());
            return header.names().contains(entry) ? List.of(new RawFile(file, header.layout(entry))) : List.of();
        });
    }

    @Override
    public DType dtype() {
        return layout.type().dtype();
    }

    @Override
    public Shape shape() {
        return layout.shape();
    }

    @Override
    public Tensor read(Window window) {
        boolean local = file.path().toUri().getScheme().equals("file");
        return file.read(in -> {
            // The descriptor is closed with Hadoop's stream.
            FileDescriptor descriptor = local ? in.getFileDescriptor() : null;
            return layout.read(
                    descriptor != null
                            ? RawLayout.Seeker.of(new FileInputStream(descriptor))
                            : position -> {
                                in.seek(position);
                                return in;
                            },
                    window);
        });
    }
}
