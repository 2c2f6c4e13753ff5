package io.sparktensor.cpu;

import io.sparktensor.core.DType;
import io.sparktensor.core.Real;

/** The three types that kernels compute in. A bool is 0 or 1 in any of them. */
public enum Lane {
    FLOAT(DType.FLOAT32),
    DOUBLE(DType.FLOAT64),
    LONG(DType.INT64);

    private final DType dtype;

    Lane(DType dtype) {
        this.dtype = dtype;
    }

    static Lane of(DType dtype) {
        return dtype.isFloating() ? Real.of(dtype).pick(FLOAT, DOUBLE) : LONG;
    }

    DType dtype() {
        return dtype;
    }
}
