package io.sparktensor.spark.io.columnar;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The levels of a Parquet page, as runs of equal ones. A row of an embedding is two runs, however wide it is. */
final class ParquetRuns {
    /** Takes a number that occurs so many times in a row. */
    interface Sink {
        void add(int value, int count);
    }

    private int[] levels = new int[16];
    private int[] lengths = new int[16];
    private int runs;
    private int current;

    /** Decodes so many numbers of Parquet's mix of repeated and bit-packed runs, which fill the rest of a buffer. */
    static void decode(ByteBuffer source, int width, int count, Sink sink) {
        for (int left = count; left > 0; ) {
            long header = varint(source);
            boolean packed = (header & 1) == 1;
            int length = (int) Math.min(left, (header >>> 1) * (packed ? Byte.SIZE : 1));
            if (packed) {
                unpack(source, width, length, sink);
            } else {
                int value = 0;
                for (int shift = 0; shift < width; shift += Byte.SIZE) {
                    value |= Byte.toUnsignedInt(source.get()) << shift;
                }
                sink.add(value, length);
            }
            left -= length;
        }
    }

    private static long varint(ByteBuffer source) {
        long value = 0;
        byte next = -1;
        for (int shift = 0; next < 0 && shift < Integer.SIZE; shift += 7) {
            next = source.get();
            value |= (next & 0x7FL) << shift;
        }
        return value;
    }

    private static void unpack(ByteBuffer source, int width, int count, Sink sink) {
        long bits = 0;
        int held = 0;
        for (int i = 0; i < count; i++) {
            for (; held < width; held += Byte.SIZE) {
                bits |= Byte.toUnsignedLong(source.get()) << held;
            }
            sink.add((int) (bits & ((1L << width) - 1)), 1);
            bits >>>= width;
            held -= width;
        }
    }

    void clear() {
        runs = 0;
        current = 0;
    }

    void add(int level, int count) {
        if (runs > 0 && levels[runs - 1] == level) {
            lengths[runs - 1] += count;
        } else if (count > 0) {
            if (runs == levels.length) {
                levels = Arrays.copyOf(levels, 2 * runs);
                lengths = Arrays.copyOf(lengths, 2 * runs);
            }
            levels[runs] = level;
            lengths[runs++] = count;
        }
    }

    /** Returns how often a level occurs. */
    int count(int level) {
        int count = 0;
        for (int run = 0; run < runs; run++) {
            count += levels[run] == level ? lengths[run] : 0;
        }
        return count;
    }

    int level() {
        return levels[current];
    }

    /** Returns what is left of the current run. */
    int length() {
        return lengths[current];
    }

    /** Passes at most {@link #length()} levels. */
    void advance(int count) {
        lengths[current] -= count;
        current += lengths[current] == 0 ? 1 : 0;
    }
}
