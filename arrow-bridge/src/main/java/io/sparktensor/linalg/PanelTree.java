package io.sparktensor.linalg;

import io.sparktensor.blas.Matrix;
import io.sparktensor.blas.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Householder QR of a tall block, as a tree of panels that fit the L2 cache: each panel is factored alone, and the stack
 * of their R factors is factored in the same way.
 */
final class PanelTree {
    private static final int PANEL_ELEMENTS = 100_000;

    /** Longer dot products gather rounding errors that would pass for rank. */
    private static final int MOST_ROWS = 2048;

    /** A panel is at least this many times as high as wide, so that the levels above the first cost little. */
    private static final int LEAST_ASPECT = 8;

    /** Reads or writes the panel that starts at a row. */
    interface Panels {
        void transfer(int firstRow, Matrix panel);
    }

    private final Workspace workspace;
    private final int height;
    private final List<Reflectors> panels = new ArrayList<>();
    private final Matrix stack;
    private final @Nullable PanelTree parent;

    /** Factors a matrix; unless {@code keepQ}, all panels share one buffer and only {@link #r} may follow. */
    PanelTree(Workspace workspace, int rows, int columns, Panels source, boolean keepQ) {
        this.workspace = workspace;
        this.height = Math.min(rows, panelHeight(columns));
        int count = (rows - 1) / height + 1;
        int stacked = (count - 1) * columns + Math.min(columns, rows - (count - 1) * height);
        this.stack = workspace.matrix(stacked, columns);
        Matrix buffers = workspace.matrix(height, keepQ ? count * columns : columns);
        Matrix taus = workspace.matrix(columns, count);
        for (int index = 0; index < count; index++) {
            int panelRows = Math.min(height, rows - index * height);
            Matrix panel = buffers.block(0, keepQ ? index * columns : 0, panelRows, columns);
            source.transfer(index * height, panel);
            Reflectors reflectors = Reflectors.factor(panel, taus.block(0, index, Math.min(panelRows, columns), 1));
            reflectors.copyR(stack.rows(index * columns, reflectors.count()));
            panels.add(reflectors);
        }
        Matrix factors = stack;
        this.parent = count == 1
                ? null
                : new PanelTree(
                        workspace,
                        stacked,
                        columns,
                        (row, panel) -> panel.load(factors.rows(row, panel.rows())),
                        keepQ);
    }

    private static int panelHeight(int columns) {
        return Math.max(LEAST_ASPECT * columns, Math.min(MOST_ROWS, PANEL_ELEMENTS / columns));
    }

    /** Returns R, whose diagonal is not negative. */
    Matrix r() {
        return parent == null ? withPositiveSigns(stack).keepUpper() : parent.r();
    }

    /** Hands over {@code Q W} a panel at a time. May be called once. */
    void multiply(Matrix w, Panels sink) {
        Matrix tops = parent == null ? withPositiveSigns(w) : workspace.matrix(stack.rows(), w.columns());
        if (parent != null) {
            parent.multiply(w, (row, panel) -> tops.rows(row, panel.rows()).load(panel));
        }
        Matrix buffer = workspace.rowMajor(height, w.columns());
        for (int index = 0; index < panels.size(); index++) {
            Reflectors reflectors = panels.get(index);
            Matrix product = buffer.rows(0, reflectors.packed().rows());
            reflectors.expand(tops.rows(index * stack.columns(), reflectors.count()), product);
            sink.transfer(index * height, product);
        }
    }

    private Matrix withPositiveSigns(Matrix matrix) {
        Matrix signed = workspace.matrix(matrix.rows(), matrix.columns()).load(matrix);
        for (int row = 0; row < stack.rows(); row++) {
            if (stack.get(row, row) < 0) {
                Matrices.negateRow(signed, row);
            }
        }
        return signed;
    }
}
