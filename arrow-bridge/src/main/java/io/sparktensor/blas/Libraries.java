package io.sparktensor.blas;

import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the implementation of BLAS and LAPACK, once for each JVM. */
public final class Libraries {
    private static final Logger LOG = LoggerFactory.getLogger(Libraries.class);

    private record Choice(@Nullable Library library, String problem) {}

    private static final Choice CHOICE = choose();

    private Libraries() {}

    /** Returns the library in use with its version and kernel, or why there is none. */
    public static String description() {
        Library library = CHOICE.library();
        return library == null ? "none" : library.description();
    }

    /** Returns why OpenBLAS is not in use and what to do about it, if it is not. */
    public static Optional<String> problem() {
        return Optional.of(CHOICE.problem()).filter(problem -> !problem.isEmpty());
    }

    /** Returns the bytes of native scratch that open workspaces hold. */
    public static long scratchBytesInUse() {
        return Scratch.bytesInUse();
    }

    static Library installed() {
        Library library = CHOICE.library();
        if (library == null) {
            throw Kind.UNSUPPORTED.error("%s; Spark's netlib is not on the class path either", CHOICE.problem());
        }
        return library;
    }

    private static Choice choose() {
        try {
            return new Choice(new OpenBlas(), "");
        } catch (IOException | LinkageError failure) {
            String problem = ("OpenBLAS did not load (%s). The bundled build needs Linux on x86-64 or ARM64 with"
                            + " glibc 2.35; elsewhere add the org.bytedeco:openblas and :javacpp jars for your platform")
                    .formatted(failure.getMessage());
            try {
                Library netlib = new Netlib();
                LOG.warn("{}. Using {}, which is slower.", problem, netlib.description());
                return new Choice(netlib, problem);
            } catch (NoClassDefFoundError absent) {
                return new Choice(null, problem);
            }
        }
    }
}
