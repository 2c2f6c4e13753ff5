package io.sparktensor.spark.io.write;

/** An output that a {@link Transaction} publishes together with others. */
public interface Stageable {
    Target target();

    /** Writes the files where the transaction says. */
    void stage(Transaction transaction);
}
