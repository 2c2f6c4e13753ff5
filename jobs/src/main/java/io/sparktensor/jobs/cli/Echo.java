package io.sparktensor.jobs.cli;

import java.io.IOException;
import java.io.Writer;

/** Passes text on, after wiping the progress line, and keeps a copy for the status file. */
final class Echo extends Writer {
    private final Writer target;
    private final StringBuilder copy;

    Echo(Writer target, StringBuilder copy) {
        this.target = target;
        this.copy = copy;
    }

    @Override
    public void write(char[] text, int start, int length) throws IOException {
        Progress.wipe();
        copy.append(text, start, length);
        target.write(text, start, length);
        target.flush();
    }

    @Override
    public void flush() throws IOException {
        target.flush();
    }

    @Override
    public void close() throws IOException {
        flush();
    }
}
