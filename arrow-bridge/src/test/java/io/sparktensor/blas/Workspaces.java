package io.sparktensor.blas;

import io.sparktensor.core.DType;

/** Workspaces on the library that stands in where OpenBLAS does not load. */
public final class Workspaces {
    private Workspaces() {}

    public static Workspace onNetlib(DType dtype) {
        return new Workspace(new Netlib(), dtype);
    }
}
