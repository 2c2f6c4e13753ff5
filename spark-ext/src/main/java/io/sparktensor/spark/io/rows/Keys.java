package io.sparktensor.spark.io.rows;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;

/** The keys of some rows, each encoded by a {@link KeyType} as bytes that sort as the keys do. Immutable. */
public final class Keys {
    private final byte[] bytes;
    private final int[] offsets;

    private Keys(byte[] bytes, int[] offsets) {
        this.bytes = bytes;
        this.offsets = offsets;
    }

    public static Keys of(List<byte[]> keys) {
        int[] offsets = new int[keys.size() + 1];
        for (int i = 0; i < keys.size(); i++) {
            offsets[i + 1] = Math.addExact(offsets[i], keys.get(i).length);
        }
        byte[] bytes = new byte[offsets[keys.size()]];
        for (int i = 0; i < keys.size(); i++) {
            System.arraycopy(keys.get(i), 0, bytes, offsets[i], keys.get(i).length);
        }
        return new Keys(bytes, offsets);
    }

    /** Takes what {@link #bytes()} and {@link #offsets()} gave. */
    static Keys of(Tensor bytes, Tensor offsets) {
        return new Keys((byte[]) Storage.array(bytes), (int[]) Storage.array(offsets));
    }

    public static Keys concatenate(List<Keys> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : of(parts.stream()
                        .flatMap(part -> IntStream.range(0, part.count()).mapToObj(part::get))
                        .toList());
    }

    public int count() {
        return offsets.length - 1;
    }

    public byte[] get(int index) {
        return Arrays.copyOfRange(bytes, offsets[index], offsets[index + 1]);
    }

    public Tensor bytes() {
        return Tensor.ofUnsigned(bytes);
    }

    /** Returns where each key starts in the bytes, and where the last ends. */
    public Tensor offsets() {
        return Tensor.of(offsets);
    }

    public Keys select(int[] indices) {
        return of(Arrays.stream(indices).mapToObj(this::get).toList());
    }

    int compare(int index, Keys other, int otherIndex) {
        return Arrays.compareUnsigned(
                bytes,
                offsets[index],
                offsets[index + 1],
                other.bytes,
                other.offsets[otherIndex],
                other.offsets[otherIndex + 1]);
    }

    /** Returns the indices in ascending order of key. */
    int[] order() {
        return IntStream.range(0, count())
                .boxed()
                .sorted((left, right) -> compare(left, this, right))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** Returns, for ascending bounds, the indices of the keys before the first, between each two, and from the last. */
    int[][] split(Keys bounds) {
        int[] ranges = new int[count()];
        int[] sizes = new int[bounds.count() + 1];
        for (int index = 0; index < ranges.length; index++) {
            int low = 0;
            for (int high = bounds.count(); low < high; ) {
                int middle = (low + high) >>> 1;
                if (compare(index, bounds, middle) >= 0) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            ranges[index] = low;
            sizes[low]++;
        }
        int[][] groups = new int[sizes.length][];
        Arrays.setAll(groups, range -> new int[sizes[range]]);
        for (int index = ranges.length - 1; index >= 0; index--) {
            groups[ranges[index]][--sizes[ranges[index]]] = index;
        }
        return groups;
    }

    long[] hash(int index) {
        return MurmurHash3.hash128x64(bytes, offsets[index], offsets[index + 1] - offsets[index], 0);
    }
}
