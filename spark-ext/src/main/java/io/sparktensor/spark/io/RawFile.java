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
        return file.read(in -> layout.read(
                position -> {
                    in.seek(position);
                    return in;
                },
                window));
    }
}
