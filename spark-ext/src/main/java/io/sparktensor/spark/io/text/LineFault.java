package io.sparktensor.spark.io.text;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.SourceFile;

/** What is wrong with a line. A task knows only the line's number in its own range; the driver adds the rest. */
final class LineFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;
    private final long line;

    /** The detail follows "line N" directly. */
    LineFault(Kind kind, long line, String detail) {
        super(detail, null, false, false);
        this.kind = kind;
        this.line = line;
    }

    TensorException after(SourceFile file, long linesBefore) {
        return kind.error("%s: line %d%s", file.label(), linesBefore + line, getMessage());
    }
}
