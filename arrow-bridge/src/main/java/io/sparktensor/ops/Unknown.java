package io.sparktensor.ops;

/** Stands in, during a query's analysis, for an option whose value differs from row to row. */
public enum Unknown {
    VALUE
}
