package io.sparktensor.cpu;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;

/** The elements of a line, dealt into the buckets that ascending splitters part. Each bucket keeps the line's order. */
public final class Buckets {
    private static final int CELL_BITS = 12;

    private final int[] positions;
    private final int[] starts;

    private Buckets(int[] bucketOf, int count) {
        starts = new int[count + 1];
        for (int bucket : bucketOf) {
            starts[bucket + 1]++;
        }
        accumulate(starts);
        int[] next = starts.clone();
        positions = new int[bucketOf.length];
        for (int position = 0; position < bucketOf.length; position++) {
            positions[next[bucketOf[position]]++] = position;
        }
    }

    /**
     * Deals a line. An element that equals a splitter goes before it if its position is lower.
     *
     * @param places the position of each splitter, which may lie outside the line
     */
    public static Buckets of(Tensor line, int axis, boolean descending, Tensor splitters, long[] places) {
        long[] bounds = keys(splitters, axis, descending);
        // Most cells of the splitters' range hold no splitter, so most elements need no search.
        long least = bounds[0];
        long range = bounds[bounds.length - 1] - least;
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(range) - CELL_BITS);
        int[] before = new int[(1 << CELL_BITS) + 1];
        for (long bound : bounds) {
            before[(int) ((bound - least) >>> shift) + 1]++;
        }
        accumulate(before);

        long[] keys = keys(line, axis, descending);
        int[] bucketOf = new int[keys.length];
        for (int i = 0; i < keys.length; i++) {
            long key = keys[i];
            int cell = (int) ((Math.min(Math.max(key, least), least + range) - least) >>> shift);
            int low = before[cell];
            for (int high = before[cell + 1]; low < high; ) {
                int middle = (low + high) >>> 1;
                if (key < bounds[middle] || (key == bounds[middle] && i < places[middle])) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            bucketOf[i] = low;
        }
        return new Buckets(bucketOf, bounds.length + 1);
    }

    /** Returns the int32 positions of the elements, bucket after bucket. */
    public Tensor positions() {
        return Tensor.of(positions);
    }

    /** Returns how many elements come before a bucket. */
    public int start(int bucket) {
        return starts[bucket];
    }

    private static void accumulate(int[] counts) {
        for (int i = 1; i < counts.length; i++) {
            counts[i] += counts[i - 1];
        }
    }

    /** Returns keys that compare as signed numbers. */
    private static long[] keys(Tensor line, int axis, boolean descending) {
        long[] keys = new long[(int) line.shape().count()];
        Sorting.readKeys(
                line,
                Storage.offset(line),
                Storage.stride(line, axis),
                descending ? Long.MAX_VALUE : Long.MIN_VALUE,
                keys);
        return keys;
    }
}
