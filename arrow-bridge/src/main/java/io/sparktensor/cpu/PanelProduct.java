package io.sparktensor.cpu;

/** Multiplies a few rows with a narrow panel of a matrix. The arrays are all of floats, or all of doubles. */
public interface PanelProduct {
    /** How many rows one call takes. */
    int ROWS = 5;

    /** Returns the number of columns in a panel. */
    int width();

    /**
     * Sums each element's terms in order, from 0, and then adds that to its place in {@code sums}.
     *
     * @param starts where each row's first term lies in {@code rows}
     * @param panel row-major, without gaps
     * @param stride the distance between the rows of {@code sums}
     */
    void add(Object rows, int[] starts, int terms, Object panel, Object sums, int at, int stride);
}
