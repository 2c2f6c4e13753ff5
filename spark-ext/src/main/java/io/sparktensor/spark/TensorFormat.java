package io.sparktensor.spark;

import io.sparktensor.spark.io.files.Format;

/** A file format for tensors. Its name in lower case is also its usual extension. */
public enum TensorFormat {
    /** NumPy's format for one array. */
    NPY,
    /** NumPy's archive of named arrays, stored or compressed. */
    NPZ,
    /** Named tensors, as model weights are shared. */
    SAFETENSORS,
    /** Columns of numbers, lists, MLlib vectors or tensors. Tables of the catalog or with a log count as this too. */
    PARQUET,
    /** Arrow IPC, as a file or a stream. */
    ARROW,
    /** A table as text, with any usual delimiter. */
    CSV,
    /** Matrix Market. */
    MTX,
    /** The partitioned store: a folder of blocks with checksums, which reopens with its blocking. */
    TENSOR,
    /** A Zarr array or group of version 2 or 3, which is written as version 3. */
    ZARR,
    /** Zarr that is written as version 2, also with the extension {@code zarr}. */
    ZARR2;

    /** Returns the format with a name or extension such as {@code "npy"}, in any case. */
    public static TensorFormat named(String name) {
        return of(Format.named(name));
    }

    static TensorFormat of(Format format) {
        return valueOf(format.name());
    }

    Format internal() {
        return Format.valueOf(name());
    }

    @Override
    public String toString() {
        return internal().toString();
    }
}
