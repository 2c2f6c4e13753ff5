package io.sparktensor.blas;

import io.sparktensor.core.DType;
import io.sparktensor.core.Real;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Objects;

/**
 * A mutable view of a matrix in a {@link Workspace}, row-major or column-major. Transposes and sub-matrices are views of
 * the same memory, and {@link Blas} takes any mix of layouts.
 */
public final class Matrix {
    private final Workspace workspace;
    private final Buffer memory;
    private final int offset;
    private final int rows;
    private final int columns;
    private final int leading;
    private final boolean columnMajor;

    Matrix(Workspace workspace, Buffer memory, int rows, int columns) {
        this(workspace, memory, 0, rows, columns, Math.max(1, rows), true);
    }

    private Matrix(
            Workspace workspace, Buffer memory, int offset, int rows, int columns, int leading, boolean columnMajor) {
        this.workspace = workspace;
        this.memory = memory;
        this.offset = offset;
        this.rows = rows;
        this.columns = columns;
        this.leading = leading;
        this.columnMajor = columnMajor;
    }

    public Workspace workspace() {
        return workspace;
    }

    public DType dtype() {
        return workspace.dtype();
    }

    public int rows() {
        return rows;
    }

    public int columns() {
        return columns;
    }

    public boolean isEmpty() {
        return rows == 0 || columns == 0;
    }

    public boolean isColumnMajor() {
        return columnMajor;
    }

    /** Returns the distance between columns if column-major, else between rows. */
    public int leading() {
        return leading;
    }

    public Matrix transposed() {
        return new Matrix(workspace, memory, offset, columns, rows, leading, !columnMajor);
    }

    /** Returns this matrix or its transpose, whichever is column-major. */
    public Matrix stored() {
        return columnMajor ? this : transposed();
    }

    public Matrix block(int row, int column, int height, int width) {
        Objects.checkFromIndexSize(row, height, rows);
        Objects.checkFromIndexSize(column, width, columns);
        int start = height == 0 || width == 0 ? offset : address(row, column);
        return new Matrix(workspace, memory, start, height, width, leading, columnMajor);
    }

    public Matrix rows(int first, int count) {
        return block(first, 0, count, columns);
    }

    public Matrix columns(int first, int count) {
        return block(0, first, rows, count);
    }

    /**
     * Returns a view of this column-major matrix in which column j starts j rows lower, as for a band. Only the elements
     * near the diagonal are distinct, and those above it lie at the end of the column before.
     */
    public Matrix sheared(int height) {
        return new Matrix(workspace, memory, offset, height, columns, leading - 1, true);
    }

    /** Returns the memory from the first element on, for an array argument that has no leading dimension. */
    public Buffer values() {
        workspace.requireOpen();
        return memory.slice(offset, memory.capacity() - offset);
    }

    public double get(int row, int column) {
        int address = checkedAddress(row, column);
        return switch (real()) {
            case SINGLE -> ((FloatBuffer) memory).get(address);
            case DOUBLE -> ((DoubleBuffer) memory).get(address);
        };
    }

    public void set(int row, int column, double value) {
        int address = checkedAddress(row, column);
        switch (real()) {
            case SINGLE -> ((FloatBuffer) memory).put(address, (float) value);
            case DOUBLE -> ((DoubleBuffer) memory).put(address, value);
        }
    }

    /** Overwrites this matrix with a tensor of its dtype and shape, and returns it. */
    public Matrix load(Tensor source) {
        Staging.load(source, this);
        return this;
    }

    /** Overwrites this matrix with another of its shape, in either layout, and returns it. */
    public Matrix load(Matrix source) {
        if (source.rows != rows || source.columns != columns) {
            throw new IllegalArgumentException("cannot copy " + source + " to " + this);
        }
        if (isEmpty()) {
            return this;
        }
        Library.Flag form = source.columnMajor == columnMajor ? Library.Flag.AS_IS : Library.Flag.TRANSPOSED;
        workspace.library().copy(form, source.stored(), stored());
        return this;
    }

    /** Writes the values into a view of a tensor that the caller allocated. */
    public void storeIn(Tensor target) {
        Staging.store(this, target);
    }

    /** Returns a row-major copy on the heap. */
    public Tensor toTensor() {
        Tensor tensor = Tensor.zeros(dtype(), rows, columns);
        storeIn(tensor);
        return tensor;
    }

    /** Returns a copy on the heap in this matrix's own layout, which needs no transposition. */
    public Tensor toTensorAsStored() {
        return columnMajor ? Views.permute(transposed().toTensor(), 1, 0) : toTensor();
    }

    public Matrix fill(double value) {
        return setPart('A', value, value);
    }

    /** Overwrites this matrix with the identity, which may be rectangular. */
    public Matrix identity() {
        return setPart('A', 0, 1);
    }

    /** Sets all below the diagonal to zero. */
    public Matrix keepUpper() {
        if (rows > 1) {
            rows(1, rows - 1).setPart(columnMajor ? 'L' : 'U', 0, 0);
        }
        return this;
    }

    /** Sets all above the diagonal to zero. */
    public Matrix keepLower() {
        transposed().keepUpper();
        return this;
    }

    /** Makes this square matrix symmetric by copying its lower triangle over the upper. */
    public Matrix mirrorLower() {
        if (rows <= 8) {
            for (int row = 1; row < rows; row++) {
                for (int column = 0; column < row; column++) {
                    set(/* row= */ column, /* column= */ row, get(row, column));
                }
            }
            return this;
        }
        int half = rows / 2;
        int rest = rows - half;
        block(0, half, half, rest).load(block(half, 0, rest, half).transposed());
        block(0, 0, half, half).mirrorLower();
        block(half, half, rest, rest).mirrorLower();
        return this;
    }

    @Override
    public String toString() {
        return "%s %d x %d, %s".formatted(dtype(), rows, columns, columnMajor ? "column-major" : "row-major");
    }

    Real real() {
        return Real.of(dtype());
    }

    /** Returns where the first element lies in the memory. */
    int offset() {
        return offset;
    }

    private Matrix setPart(char part, double offDiagonal, double diagonal) {
        if (!isEmpty()) {
            workspace.library().laset(part, offDiagonal, diagonal, stored());
        }
        return this;
    }

    private int checkedAddress(int row, int column) {
        workspace.requireOpen();
        return address(Objects.checkIndex(row, rows), Objects.checkIndex(column, columns));
    }

    private int address(int row, int column) {
        return offset + (columnMajor ? row + column * leading : row * leading + column);
    }
}
