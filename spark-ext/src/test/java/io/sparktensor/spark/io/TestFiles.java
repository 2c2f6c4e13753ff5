package io.sparktensor.spark.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.TensorFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Short ways to make and read files. */
final class TestFiles {
    private TestFiles() {}

    /** Reads a small file without a Spark job. */
    static Tensor whole(TensorFile file) {
        return file.read(new long[file.shape().rank()], file.shape().toArray());
    }

    static String save(Path file, String text) {
        return save(file, text.getBytes(UTF_8));
    }

    static String save(Path file, byte[] bytes) {
        try {
            Files.createDirectories(file.getParent());
            return Files.write(file, bytes).toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the files below a folder, hidden ones too, in order. */
    static List<Path> below(Path folder) {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
