package io.sparktensor.spark;

/** A result of {@link Linalg}, which may keep blocks cached on the executors until it is closed. */
public interface Result extends AutoCloseable {
    /** Frees what the algorithm cached. The results stay usable, and are computed again when they are needed. */
    void unpersist();

    /** Calls {@link #unpersist}. */
    @Override
    default void close() {
        unpersist();
    }
}
