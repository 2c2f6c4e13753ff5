package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import io.sparktensor.core.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * QR of one block of rows: a node of TSQR. R is float64 for every input, has {@code min(rows, columns)} rows, and no
 * negative value on its diagonal. Q is never stored: {@link #times} rebuilds it from the same rows.
 */
public sealed interface TallQr permits CholeskyQr, HouseholderQr {
    /**
     * Factors a block, by the fast method where its guard allows that.
     *
     * @param targets how many of the last columns are right-hand sides, which only affects speed
     * @param precision the dtype whose accuracy is owed
     */
    static TallQr of(RowBlock block, int targets, DType precision) {
        return orHouseholder(block, CholeskyQr.of(block, targets, precision));
    }

    /** Factors R factors, one below the other. The order of the list decides the last bits. */
    static TallQr ofStack(List<Tensor> factors) {
        RowBlock stack = RowBlock.stacked(factors);
        return orHouseholder(stack, CholeskyQr.plain(stack, DType.FLOAT64));
    }

    /** Returns the factorization that gave some {@link #tensors}. */
    static TallQr from(List<Tensor> tensors) {
        return tensors.size() == 1
                ? new HouseholderQr(tensors.get(0))
                : new CholeskyQr(tensors.get(0), new Preconditioner(tensors.get(1)));
    }

    /** Returns R alone. */
    static Tensor r(RowBlock block, int targets, DType precision) {
        return of(block, targets, precision).r();
    }

    /** Returns the R of all the rows behind some R factors. */
    static Tensor merge(List<Tensor> factors) {
        return ofStack(factors).r();
    }

    Tensor r();

    /** Returns {@code Q W} in the given precision, or fails if the block is not the one that was factored. */
    Tensor times(RowBlock block, Tensor w, DType precision);

    /** Returns all that this consists of, to send it to another task. */
    List<Tensor> tensors();

    /** Returns, for each of the factors whose stack this is the factorization of, its rows of {@code Q W}. */
    default List<Tensor> split(List<Tensor> factors, Tensor w) {
        Tensor product = times(RowBlock.stacked(factors), w, DType.FLOAT64);
        List<Tensor> parts = new ArrayList<>();
        long row = 0;
        for (Tensor factor : factors) {
            parts.add(Matrices.rows(product, row, factor.shape().size(0)));
            row += factor.shape().size(0);
        }
        return parts;
    }

    private static TallQr orHouseholder(RowBlock block, Optional<CholeskyQr> fast) {
        return fast.isPresent() ? fast.get() : HouseholderQr.of(block);
    }
}
