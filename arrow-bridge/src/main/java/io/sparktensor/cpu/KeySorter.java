package io.sparktensor.cpu;

import java.util.Arrays;
import java.util.BitSet;

/** Finds the stable ascending order of unsigned keys, line after line of one length, without allocating again. */
final class KeySorter {
    private static final int LONGEST_INSERTION_SORT = 40;
    private static final int DIGIT_BITS = 8;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    /** From this length on, a few passes over all keys beat the recursion's mispredicted branches. */
    private static final int SHORTEST_PACKED_SORT = 1 << 10;

    private static final int PACKED_DIGIT_BITS = 11;

    private final long[] keys;
    private final int limit;

    /** A limit far below the length needs room for only a few times as many candidates. */
    private final int capacity;

    private final int[] positions;
    private final long[] spareKeys;
    private final int[] sparePositions;
    private long[] packed = {};
    private final int[] starts = new int[DIGIT_MASK + 2];

    KeySorter(int length, int limit) {
        this.keys = new long[length];
        this.limit = limit;
        this.capacity = (int) Math.min(length, limit < LONGEST_INSERTION_SORT / 2 ? limit + 1 : 2L * limit);
        this.positions = new int[capacity];
        this.spareKeys = new long[capacity];
        this.sparePositions = new int[capacity];
    }

    /** Returns the array to fill before each {@link #sort}. */
    long[] keys() {
        return keys;
    }

    /** Returns an array that starts with the positions of the {@code limit} smallest keys. */
    int[] sort() {
        if (capacity == keys.length && capacity >= SHORTEST_PACKED_SORT) {
            sortPacked();
            return positions;
        }
        for (int i = 0; i < capacity; i++) {
            positions[i] = i;
        }
        sortRange(0, capacity);
        // A later key is a candidate only if it beats the last one kept, which soon becomes rare.
        for (int next = capacity; next < keys.length; ) {
            long bar = keys[limit - 1];
            int count = limit;
            for (; next < keys.length && count < capacity; next++) {
                if (Long.compareUnsigned(keys[next], bar) < 0) {
                    keys[count] = keys[next];
                    positions[count++] = next;
                }
            }
            sortRange(0, count);
        }
        return positions;
    }

    /** Sorts by the highest 32 bits of the keys' range, lowest digit first, with each position in the same long; then the ties. */
    private void sortPacked() {
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (long key : keys) {
            least = Math.min(least, key ^ Long.MIN_VALUE);
            most = Math.max(most, key ^ Long.MIN_VALUE);
        }
        int bits = Long.SIZE - Long.numberOfLeadingZeros(most - least);
        int dropped = Math.max(0, bits - Integer.SIZE);
        if (dropped > 0 && packed.length == 0) {
            packed = new long[keys.length];
        }
        long[] from = spareKeys;
        long[] to = dropped > 0 ? packed : keys;
        for (int i = 0; i < keys.length; i++) {
            from[i] = ((keys[i] ^ Long.MIN_VALUE) - least) >>> dropped << Integer.SIZE | i;
        }
        int passes = (bits - dropped + PACKED_DIGIT_BITS - 1) / PACKED_DIGIT_BITS;
        for (int pass = 0; pass < passes; pass++) {
            int width = (bits - dropped + passes - 1) / passes;
            byDigit(from, to, Integer.SIZE + pass * width, width);
            long[] emptied = from;
            from = to;
            to = emptied;
        }
        for (int i = 0; i < positions.length; i++) {
            positions[i] = (int) from[i];
        }
        if (dropped > 0) {
            sortTies(from, to);
        }
    }

    private static void byDigit(long[] from, long[] to, int shift, int width) {
        int mask = (1 << width) - 1;
        int[] next = new int[mask + 2];
        for (long entry : from) {
            next[((int) (entry >>> shift) & mask) + 1]++;
        }
        for (int digit = 1; digit < next.length; digit++) {
            next[digit] += next[digit - 1];
        }
        for (long entry : from) {
            to[next[(int) (entry >>> shift) & mask]++] = entry;
        }
    }

    /** Sorts each run of entries whose high bits are equal by its whole keys. */
    private void sortTies(long[] sorted, long[] unsortedKeys) {
        System.arraycopy(keys, 0, unsortedKeys, 0, keys.length);
        // The runs are marked first, since sorting one overwrites the spare keys.
        BitSet tied = new BitSet(keys.length);
        for (int i = 1; i < keys.length; i++) {
            if ((sorted[i] ^ sorted[i - 1]) >>> Integer.SIZE == 0) {
                tied.set(i);
                keys[i - 1] = unsortedKeys[positions[i - 1]];
                keys[i] = unsortedKeys[positions[i]];
            }
        }
        for (int second = tied.nextSetBit(0), end; second >= 0; second = tied.nextSetBit(end)) {
            end = tied.nextClearBit(second);
            sortRange(second - 1, end);
        }
    }

    /** A radix sort from the highest bits that differ, which skips the buckets that lie past the limit. */
    private void sortRange(int from, int to) {
        if (to - from <= LONGEST_INSERTION_SORT) {
            insertionSort(from, to);
            return;
        }
        long differing = 0;
        for (int i = from; i < to; i++) {
            differing |= keys[i] ^ keys[from];
        }
        if (differing == 0) {
            return;
        }
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differing) - DIGIT_BITS);
        distribute(from, to, shift);
        for (int start = from, end; start < Math.min(to, limit) && shift > 0; start = end) {
            long bucket = keys[start] >>> shift;
            end = start + 1;
            while (end < to && keys[end] >>> shift == bucket) {
                end++;
            }
            sortRange(start, end);
        }
    }

    private void distribute(int from, int to, int shift) {
        Arrays.fill(starts, 0);
        for (int i = from; i < to; i++) {
            starts[((int) (keys[i] >>> shift) & DIGIT_MASK) + 1]++;
        }
        for (int digit = 1; digit < starts.length; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (int i = from; i < to; i++) {
            int at = starts[(int) (keys[i] >>> shift) & DIGIT_MASK]++;
            spareKeys[at] = keys[i];
            sparePositions[at] = positions[i];
        }
        System.arraycopy(spareKeys, 0, keys, from, to - from);
        System.arraycopy(sparePositions, 0, positions, from, to - from);
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long key = keys[i];
            int position = positions[i];
            int at = i;
            for (; at > from && Long.compareUnsigned(keys[at - 1], key) > 0; at--) {
                keys[at] = keys[at - 1];
                positions[at] = positions[at - 1];
            }
            keys[at] = key;
            positions[at] = position;
        }
    }
}
