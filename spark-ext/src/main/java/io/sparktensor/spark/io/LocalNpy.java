package io.sparktensor.spark.io;

import io.sparktensor.core.Tensor;
import io.sparktensor.core.Window;
import io.sparktensor.format.NpyHeader;
import io.sparktensor.format.RawElements;
import io.sparktensor.format.RawLayout;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** How the Python module hands arrays to the driver's JVM and back: as npy files on the disk that the two share. */
public final class LocalNpy {
    private LocalNpy() {}

    public static Tensor read(String path) throws IOException {
        try (FileInputStream in = new FileInputStream(path)) {
            RawLayout layout = NpyHeader.read(in, in.getChannel().size());
            return layout.read(RawLayout.Seeker.of(in), Window.whole(layout.shape()));
        }
    }

    public static void write(Tensor tensor, String path) throws IOException {
        try (OutputStream out = Files.newOutputStream(Path.of(path))) {
            out.write(NpyHeader.write(tensor.dtype(), tensor.shape()));
            RawElements.write(tensor, out);
        }
    }
}
