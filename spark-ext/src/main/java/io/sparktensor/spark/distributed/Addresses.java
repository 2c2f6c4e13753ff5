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

    int[] counts(int segmentCount) {
        int[] counts = new int[segmentCount];
        for (int segment : segments) {
            counts[segment]++;
        }
        return counts;
    }

    /** Returns a bundle for each segment that has entries. */
    Iterator<Bundle> bundles(int segmentCount) {
        int[] counts = counts(segmentCount);
        int[][] entries = new int[segmentCount][];
        Arrays.setAll(entries, segment -> new int[counts[segment]]);
        int[] filled = new int[segmentCount];
        for (int entry = 0; entry < segments.length; entry++) {
            entries[segments[entry]][filled[segments[entry]]++] = entry;
        }
        return Iterators.map(
                IntStream.range(0, segmentCount)
                        .filter(segment -> counts[segment] > 0)
                        .toArray(),
                segment -> new Bundle(segment, entries[segment], pick(details, entries[segment])));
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
