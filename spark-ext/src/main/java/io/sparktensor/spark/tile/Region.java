package io.sparktensor.spark.tile;

import java.io.Serializable;

/** A set of tiles, by their row and column in the grid. */
@FunctionalInterface
public interface Region extends Serializable {
    Region ALL = (i, j) -> true;

    Region DIAGONAL = (i, j) -> i == j;

    boolean contains(int i, int j);

    static Region tile(int row, int column) {
        return (i, j) -> i == row && j == column;
    }

    static Region row(int row) {
        return (i, j) -> i == row;
    }

    static Region column(int column) {
        return (i, j) -> j == column;
    }

    /** The tiles from a given one to the right and down. */
    static Region from(int row, int column) {
        return (i, j) -> i >= row && j >= column;
    }

    /** The tiles in a range of rows and a range of columns, whose ends are excluded. */
    static Region box(int top, int bottom, int left, int right) {
        return (i, j) -> i >= top && i < bottom && j >= left && j < right;
    }

    /** The tiles on the diagonal, and those above or those below it. */
    static Region triangle(boolean upper) {
        return (i, j) -> upper ? i <= j : i >= j;
    }

    static Region union(Region... regions) {
        return (i, j) -> {
            for (Region region : regions) {
                if (region.contains(i, j)) {
                    return true;
                }
            }
            return false;
        };
    }

    default Region and(Region other) {
        return (i, j) -> contains(i, j) && other.contains(i, j);
    }

    default Region transposed() {
        return (i, j) -> contains(j, i);
    }
}
