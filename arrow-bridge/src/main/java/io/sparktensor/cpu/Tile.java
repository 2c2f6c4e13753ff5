package io.sparktensor.cpu;

import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import java.util.Arrays;

/** Where the current elements of one value are: in a scratch buffer, or in place in a tensor's array. */
public final class Tile {
    /** The most elements in a tile: a few of them fit the first-level cache. */
    public static final int CAPACITY = 512;

    private static final float[] NO_FLOATS = {};
    private static final double[] NO_DOUBLES = {};
    private static final long[] NO_LONGS = {};

    // Only the array of the tile's lane is set.
    public float[] floats = NO_FLOATS;
    public double[] doubles = NO_DOUBLES;
    public long[] longs = NO_LONGS;
    public int offset;

    final Lane lane;
    private Object buffer = NO_LONGS;

    Tile(Lane lane) {
        this.lane = lane;
    }

    /** Gives this tile its scratch buffer, which tiles that are never alive together share. */
    void assign(Object scratch) {
        buffer = scratch;
        useBuffer();
    }

    Object buffer() {
        return buffer;
    }

    void useBuffer() {
        pointAt(buffer, 0);
    }

    void clear() {
        floats = NO_FLOATS;
        doubles = NO_DOUBLES;
        longs = NO_LONGS;
    }

    void pointAt(Object array, int start) {
        offset = start;
        // Storing a reference costs a collector barrier, and most calls only move the offset.
        if (array == floats || array == doubles || array == longs) {
            return;
        }
        switch (lane) {
            case FLOAT -> floats = (float[]) array;
            case DOUBLE -> doubles = (double[]) array;
            case LONG -> longs = (long[]) array;
        }
    }

    /** Converts a strided run of any dtype into this tile, from position {@code at} on. */
    void load(DType dtype, Object array, int from, int stride, int at, int count) {
        switch (lane) {
            case FLOAT -> Conversions.toFloats(dtype, array, from, stride, floats, offset + at, count);
            case DOUBLE -> Conversions.toDoubles(dtype, array, from, stride, doubles, offset + at, count);
            case LONG -> Conversions.toLongs(dtype, array, from, stride, longs, offset + at, count);
        }
    }

    /** Repeats the element at position {@code at} until it stands there {@code count} times. */
    void repeat(int at, int count) {
        int first = offset + at;
        switch (lane) {
            case FLOAT -> Arrays.fill(floats, first, first + count, floats[first]);
            case DOUBLE -> Arrays.fill(doubles, first, first + count, doubles[first]);
            case LONG -> Arrays.fill(longs, first, first + count, longs[first]);
        }
    }

    /** Returns an element of a tile of floats or doubles. */
    double real(int position) {
        return lane == Lane.FLOAT ? floats[offset + position] : doubles[offset + position];
    }

    Object array() {
        return switch (lane) {
            case FLOAT -> floats;
            case DOUBLE -> doubles;
            case LONG -> longs;
        };
    }
}
