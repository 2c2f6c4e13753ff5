package io.sparktensor.spark.runtime;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** A user's error as a value, which travels to the driver in place of a task's results. */
public final class Failure implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_MESSAGE = 16_000;

    private final Kind kind;
    private final String message;

    private Failure(Kind kind, String message) {
        this.kind = kind;
        this.message = message;
    }

    /** Returns the user's error behind an exception, and throws any other exception on. */
    public static Failure of(RuntimeException thrown) {
        TensorException mistake = TensorException.within(thrown).orElseThrow(() -> thrown);
        return new Failure(mistake.kind(), String.valueOf(mistake.getMessage()));
    }

    /** Tells whether the same task must fail again. A file may be mended, and an executor's hardware may differ. */
    public boolean isPermanent() {
        return kind != Kind.FILE && kind != Kind.UNSUPPORTED;
    }

    public TensorException toException() {
        return new TensorException(kind, message);
    }

    public void write(DataOutput out) throws IOException {
        out.writeUTF(kind.name());
        out.writeUTF(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    }

    public static Failure read(DataInput in) throws IOException {
        return new Failure(Kind.valueOf(in.readUTF()), in.readUTF());
    }
}
