package io.sparktensor.spark.io.rows;

import io.sparktensor.spark.block.Exchange;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.block.Placement;
import io.sparktensor.spark.runtime.Actions;
import io.sparktensor.spark.runtime.CacheableRdd;
import io.sparktensor.spark.runtime.Iterators;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;

/** Keys in the order of an RDD of slabs, with a digest of each partition. Lives on the driver. */
final class KeySequence {
    private static final int KEYS_PER_TASK = 1 << 20;
    private static final int SAMPLES_PER_TASK = 32;

    private final JavaRDD<Parcel> slabs;
    private final List<KeyDigest> partitions;

    KeySequence(JavaRDD<Parcel> slabs, List<KeyDigest> partitions) {
        this.slabs = slabs;
        this.partitions = partitions;
    }

    static KeySequence of(JavaRDD<Parcel> slabs) {
        return new KeySequence(slabs, Actions.collect("check keys", slabs.mapPartitions(parcels -> {
            KeyDigest digest = new KeyDigest();
            parcels.forEachRemaining(
                    slab -> digest.append(KeyDigest.of(Slab.of(slab).requireKeys())));
            return List.of(digest).iterator();
        })));
    }

    KeyDigest digest() {
        return KeyDigest.sum(partitions);
    }

    /** Returns the keys in ascending order, and refuses a repeated one. Only keys move, not values. */
    KeySequence sorted(SparkSession spark, KeyType type) {
        KeyDigest digest = digest();
        if (digest.isAscending()) {
            return this;
        }
        int tasks = Math.toIntExact((digest.count() - 1) / KEYS_PER_TASK + 1);
        Keys bounds = tasks == 1 ? Keys.of(List.of()) : sampledBounds(digest.count(), tasks);
        Slab empty = Slab.of(Keys.of(List.of()));
        return of(CacheableRdd.rereadable(
                byRange(TableKeys.runsOf(slabs), type, bounds, Placement.ranges(tasks, tasks), empty)));
    }

    /** Returns the keys at some ascending positions. */
    Keys at(long[] positions) {
        if (positions.length == 0) {
            return Keys.of(List.of());
        }
        long[] starts = Bands.starts(partitions.stream().mapToLong(KeyDigest::count));
        JavaRDD<byte[]> found = slabs.mapPartitionsWithIndex(
                (partition, parcels) -> {
                    List<byte[]> own = new ArrayList<>();
                    long first = starts[partition];
                    int search = Arrays.binarySearch(positions, first);
                    int next = search < 0 ? -search - 1 : search;
                    while (parcels.hasNext()) {
                        Keys keys = Slab.of(parcels.next()).requireKeys();
                        while (next < positions.length && positions[next] < first + keys.count()) {
                            own.add(keys.get((int) (positions[next++] - first)));
                        }
                        first += keys.count();
                    }
                    return own.iterator();
                },
                false);
        return Keys.of(Actions.collect("find key ranges", found));
    }

    /** Sends each row to the range between bounds that its key is in, and returns one sorted slab for each range. */
    static JavaRDD<Parcel> byRange(JavaRDD<Parcel> slabs, KeyType type, Keys bounds, Placement ranges, Slab empty) {
        Parcel shippedBounds = Slab.of(bounds).toParcel(0, 0);
        Parcel shippedEmpty = empty.toParcel(0, 0);
        JavaRDD<Parcel> pieces = slabs.flatMap(parcel -> {
            Slab slab = Slab.of(parcel);
            int[][] groups = slab.requireKeys().split(Slab.of(shippedBounds).requireKeys());
            int[] used = IntStream.range(0, groups.length)
                    .filter(range -> groups[range].length > 0)
                    .toArray();
            return Iterators.map(used, range -> slab.select(groups[range]).toParcel(range, parcel.sender()));
        });
        return Exchange.deliver(pieces, ranges, (range, parcels) -> {
            List<Slab> parts = (parcels.isEmpty() ? List.of(shippedEmpty) : parcels)
                    .stream().map(Slab::of).toList();
            return Slab.concatenate(parts).sorted(type).toParcel(range, 0);
        });
    }

    private Keys sampledBounds(long count, int tasks) {
        Keys sample = at(new SplittableRandom(0)
                .longs((long) tasks * SAMPLES_PER_TASK, 0, count)
                .sorted()
                .distinct()
                .toArray());
        int[] order = sample.order();
        return sample.select(IntStream.range(1, tasks)
                .map(task -> order[(int) ((long) task * order.length / tasks)])
                .toArray());
    }
}
