package io.sparktensor.spark.distributed;

import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.CpuBackend;
import io.sparktensor.spark.runtime.Iterators;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;

/**
 * Where the entries of one block go: for each entry, in row-major order, a segment of the target's axis, and a detail
 * that the block there needs, such as a position inside it.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Addresses(int block, int[] segments, Tensor details) {
    /** The entries for one segment: their ascending numbers, and their details. */
    @SuppressWarnings("ArrayRecordComponent")
    record Bundle(int segment, int[] entries, Tensor details) {}

    /** Takes the number of entries for one segment. */
    interface Counter {
        void add(int segment, int entries);
    }

    /** Tells a counter of each segment that has entries. */
    void count(int segmentCount, Counter counter) {
        Tally tally = tally(segmentCount);
        tally.occupied().forEach(slot -> counter.add(tally.segments()[slot], tally.counts()[slot]));
    }

    /** Returns a bundle for each segment that has entries. */
    Iterator<Bundle> bundles(int segmentCount) {
        Tally tally = tally(segmentCount);
        int[] slots = tally.slots();
        int[][] entries = new int[tally.counts().length][];
        Arrays.setAll(entries, slot -> new int[tally.counts()[slot]]);
        int[] filled = new int[entries.length];
        for (int entry = 0; entry < slots.length; entry++) {
            entries[slots[entry]][filled[slots[entry]]++] = entry;
        }
        return Iterators.map(
                tally.occupied().toArray(),
                slot -> new Bundle(tally.segments()[slot], entries[slot], pick(details, entries[slot])));
    }

    /** The slot of each entry, and the segment and number of entries of each slot. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Tally(int[] slots, int[] segments, int[] counts) {
        IntStream occupied() {
            return IntStream.range(0, counts.length).filter(slot -> counts[slot] > 0);
        }
    }

    /** A slot for every segment would make the work on many small blocks quadratic, so few entries get theirs only. */
    private Tally tally(int segmentCount) {
        boolean few = segments.length < segmentCount;
        int[] named = (few ? Arrays.stream(segments).sorted().distinct() : IntStream.range(0, segmentCount)).toArray();
        int[] slots = few
                ? Arrays.stream(segments)
                        .map(segment -> Arrays.binarySearch(named, segment))
                        .toArray()
                : segments;
        int[] counts = new int[named.length];
        for (int slot : slots) {
            counts[slot]++;
        }
        return new Tally(slots, named, counts);
    }

    /** Returns some elements of a vector. */
    static Tensor pick(Tensor vector, int[] entries) {
        return CpuBackend.instance().indexSelect(vector, 0, widened(entries));
    }

    static Tensor widened(int[] positions) {
        long[] wide = new long[positions.length];
        for (int i = 0; i < wide.length; i++) {
            wide[i] = positions[i];
        }
        return Tensor.of(wide);
    }
}
