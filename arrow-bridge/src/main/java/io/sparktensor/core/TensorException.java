package io.sparktensor.core;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A wrong call or bad data. The message starts with the operator or file at fault, and is written for the user. */
public class TensorException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What was wrong. */
    public enum Kind {
        /** Sizes or ranks do not fit. */
        SHAPE,
        /** A dimension number or name is missing, repeated or does not exist. */
        DIM,
        /** A dtype is unsupported, or two that must agree differ. */
        DTYPE,
        /** An index, class label, pivot or window is out of range. */
        INDEX,
        /** Any other invalid value. */
        ARGUMENT,
        /** An integer division or remainder by zero. */
        ZERO_DIVISION,
        /** The matrix cannot be inverted. */
        SINGULAR,
        /** The matrix has no Cholesky factor. */
        NOT_POSITIVE_DEFINITE,
        /** An iteration ended short of its tolerance. */
        NOT_CONVERGED,
        /** A file is missing, malformed or in the way. */
        FILE,
        /** The call is valid, but past a stated size limit. */
        LIMIT,
        /** The call is valid, but this form, back end or session cannot run it. */
        UNSUPPORTED;

        /** Returns an exception of this kind; the message is formatted as by {@link String#format}. */
        @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency of the public API
        public TensorException error(String format, @Nullable Object... values) {
            return new TensorException(this, String.format(Locale.ROOT, format, values));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Kind kind;

    public TensorException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Returns this error with {@code "place: "} before its message, unless it starts that way already. */
    public TensorException at(String place) {
        String message = String.valueOf(getMessage());
        if (message.startsWith(place + ": ")) {
            return this;
        }
        TensorException placed = new TensorException(kind, place + ": " + message);
        placed.setStackTrace(getStackTrace());
        return placed;
    }

    /** Finds the user's error among the causes of a failure, such as that of a Spark job. */
    public static Optional<TensorException> within(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof TensorException found) {
                return Optional.of(found);
            }
        }
        return Optional.empty();
    }
}
