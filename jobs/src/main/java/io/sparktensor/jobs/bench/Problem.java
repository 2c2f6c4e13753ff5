package io.sparktensor.jobs.bench;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;

/** A workload at one size and dtype. */
record Problem(Workload workload, long rows, int columns, DType dtype) {
    /** Dask's factorizations need equal chunks. */
    private static final int SIDE_STEP = 16;

    /** Returns the problem with {@code scale} times the usual number of elements; a tall one has the given width. */
    static Problem scaled(Workload workload, double scale, int width, DType dtype) {
        double elements = scale * workload.rows * workload.columns;
        if (!workload.isSquare()) {
            return new Problem(workload, Math.max(2L * width, Math.round(elements / width)), width, dtype);
        }
        int side = SIDE_STEP * (int) Math.max(2, Math.round(Math.sqrt(elements) / SIDE_STEP));
        return new Problem(workload, side, side, dtype);
    }

    /** Returns the textbook's count of flops, or of bytes if it streams. It is the same for every system. */
    double work() {
        double m = (double) rows;
        double n = columns;
        return switch (workload) {
            case QR_R, LSTSQ, PCA_STAGE -> 2 * m * n * n - 2 * n * n * n / 3;
            case QR, SVD -> 4 * m * n * n - 4 * n * n * n / 3;
            case CHOLESKY -> n * n * n / 3;
            case LU -> 2 * n * n * n / 3;
            case MATMUL -> 2 * n * n * n;
            case KNN -> 2 * m * n * NearestRows.QUERIES;
            case SYMEIG -> 14 * n * n * n / 3;
            case SVD_SQUARE -> 28 * n * n * n / 3;
            case ELEMENTWISE, COLUMN, SPECIAL -> 3 * m * n * dtype.byteSize();
            case GATHER, CUMSUM, SORT, TRANSPOSE, SHUFFLE -> 2 * m * n * dtype.byteSize();
            case MASKED_SELECT -> 1.5 * m * n * dtype.byteSize();
            case VAR -> m * n * dtype.byteSize();
        };
    }

    Shape shape() {
        return Shape.of(rows, columns);
    }

    String rateUnit() {
        return workload.streams() ? "GB/s" : "GFLOP/s";
    }

    @Override
    public String toString() {
        return rows + " x " + columns + " " + dtype;
    }
}
