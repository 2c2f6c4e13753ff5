package io.sparktensor.blas;

import io.sparktensor.core.DType;
import java.nio.Buffer;

/**
 * An implementation of BLAS and LAPACK. Routines are called by name, so that one line of an algorithm serves both
 * precisions and both implementations. Arguments come in Fortran's order, without {@code info}: {@code Integer}, {@code
 * Double} for a scalar of either precision, {@code Character} or {@link Flag} for an option, and a {@link Buffer} from
 * {@link #allocate} for an array.
 */
interface Library {
    /** Memory that the routines can address, until {@code release} runs. Its content is undefined at first. */
    record Memory(Buffer buffer, Runnable release) {}

    /** The options of BLAS, as Fortran and as C spell them. */
    enum Flag {
        AS_IS('N', 111),
        TRANSPOSED('T', 112),
        UPPER('U', 121),
        LOWER('L', 122),
        STORED_DIAGONAL('N', 131),
        UNIT_DIAGONAL('U', 132),
        LEFT('L', 141),
        RIGHT('R', 142);

        final char letter;
        final int code;

        Flag(char letter, int code) {
            this.letter = letter;
            this.code = code;
        }
    }

    /** Returns OpenBLAS, or netlib where that does not load. */
    static Library installed() {
        return Libraries.installed();
    }

    String description();

    /** Allocates float32, float64 or int32 elements. */
    Memory allocate(DType dtype, int count);

    /** Calls a BLAS routine such as {@code "dgemm"} on column-major data; returns its value, or 0 if it has none. */
    double blas(String routine, Object... arguments);

    /** Calls a LAPACK routine such as {@code "dpotrf"} on column-major data; returns {@code info}. */
    int lapack(String routine, Object... arguments);

    /** Copies between column-major matrices, {@code target = source'}. */
    void transpose(Matrix source, Matrix target);
}
