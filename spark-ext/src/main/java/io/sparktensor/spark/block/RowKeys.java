package io.sparktensor.spark.block;

/** The keys of the table rows that the positions along one axis stand for. Lives on the driver. */
public interface RowKeys {
    /** Returns a digest of the keys and their order: axes with equal fingerprints match position by position. */
    String fingerprint();

    /** Tells whether the rows were put into another order than that of the table that they came from. */
    default boolean reordered() {
        return false;
    }
}
