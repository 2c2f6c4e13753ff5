package io.sparktensor.blas;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas;

/**
 * The OpenBLAS of our jar, opened so that it and another one in the process, such as MLlib's, never meet.
 *
 * <p>Linux would give either library to whoever asks for their common name, and would bind our calls, even those inside
 * OpenBLAS, to a library that netlib has made global. So we open a copy that has no name and binds to itself, keep its
 * symbols local, and find each routine through its handle. macOS and Windows bind each symbol to one library anyway.
 */
final class BundledLibrary {
    private static final int RTLD_LAZY_AND_LOCAL = 1;

    private static final int PT_DYNAMIC = 2;
    private static final long DT_SONAME = 14;
    private static final long DT_SYMBOLIC = 16;

    /** JNA closes a library that nothing refers to. */
    private final List<NativeLibrary> opened = new ArrayList<>();

    private final String path;

    BundledLibrary() throws IOException {
        if (Platform.isLinux()) {
            path = privateCopy().toString();
        } else {
            // The handle of the bindings reaches the library that they link to, except on Windows.
            Path bindings = Path.of(Loader.load(openblas.class));
            path = (Platform.isWindows() ? bindings.resolveSibling("libopenblas.dll") : bindings).toString();
        }
    }

    /** Binds the native methods of a class to the functions of the same names. */
    void register(Class<?> functions) {
        Native.register(functions, open(path));
    }

    <T extends Library> T bind(Class<T> routines, Map<String, ?> options) {
        return Native.load(path, routines, withOpenFlags(options));
    }

    private NativeLibrary open(String file) {
        NativeLibrary library = NativeLibrary.getInstance(file, withOpenFlags(Map.of()));
        opened.add(library);
        return library;
    }

    /** JNA's default on Linux would make the symbols global. */
    private static Map<String, Object> withOpenFlags(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        if (Platform.isLinux()) {
            all.put(Library.OPTION_OPEN_FLAGS, RTLD_LAZY_AND_LOCAL);
        }
        return all;
    }

    private Path privateCopy() throws IOException {
        String folder = "/org/bytedeco/openblas/" + Loader.getPlatform() + "/";
        URL bundled = BundledLibrary.class.getResource(folder + "libopenblas.so.0");
        if (bundled == null) {
            throw new IOException("there is no build for " + Loader.getPlatform() + " on the class path");
        }
        for (String runtime : List.of("libquadmath.so.0", "libgfortran.so.5")) {
            File file = Loader.cacheResource(BundledLibrary.class, folder + runtime);
            if (file != null) {
                open(file.getPath());
            }
        }
        URLConnection source = bundled.openConnection();
        try (InputStream stream = source.getInputStream()) {
            String name = "spark-tensor-openblas-%s-%s.so".formatted(Loader.getPlatform(), source.getContentLength());
            Path copy = Loader.getCacheDir().toPath().resolve(name);
            if (!Files.isReadable(copy)) {
                byte[] image = stream.readAllBytes();
                bindToItself(ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN));
                Path draft = Files.write(Files.createTempFile(copy.getParent(), name, ".part"), image);
                Files.move(draft, copy, StandardCopyOption.ATOMIC_MOVE);
            }
            return copy;
        }
    }

    /** Turns the entry of a 64-bit ELF file that names the library into the one that {@code ld -Bsymbolic} writes. */
    private static void bindToItself(ByteBuffer elf) throws IOException {
        int headers = (int) elf.getLong(0x20);
        int headerSize = elf.getShort(0x36);
        int headerCount = elf.getShort(0x38);
        for (int header = headers; header < headers + headerCount * headerSize; header += headerSize) {
            if (elf.getInt(header) != PT_DYNAMIC) {
                continue;
            }
            for (int entry = (int) elf.getLong(header + 8); elf.getLong(entry) != 0; entry += 2 * Long.BYTES) {
                if (elf.getLong(entry) == DT_SONAME) {
                    elf.putLong(entry, DT_SYMBOLIC).putLong(entry + Long.BYTES, 0);
                    return;
                }
            }
        }
        throw new IOException("libopenblas.so.0 is not a 64-bit ELF library with a name");
    }
}
