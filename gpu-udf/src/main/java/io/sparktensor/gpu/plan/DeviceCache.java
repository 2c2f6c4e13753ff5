package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.local.Metric;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Device copies of the arrays that are known never to change. The host's array is the truth: a copy can be dropped at any
 * time, and is dropped once the array is garbage.
 */
final class DeviceCache {
    private record Part(Reference<Object> array, DType dtype, int offset, long count) {
        long bytes() {
            return count * dtype.byteSize();
        }
    }

    private final long capacity;
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    /** An array equals only itself. */
    private final Map<Object, Reference<Object>> kept = new WeakHashMap<>();

    /** The copy that was used longest ago is first. */
    private final Map<Part, Device.Value> copies = new LinkedHashMap<>(16, 0.75f, true);

    private long used;

    DeviceCache(long capacity) {
        this.capacity = capacity;
    }

    synchronized void keep(Tensor block) {
        kept.computeIfAbsent(Storage.array(block), array -> new WeakReference<>(array, collected));
    }

    /** Returns a share of the copy of contiguous values, if there is one. */
    synchronized Device.@Nullable Value find(Tensor values) {
        boolean anyCollected = false;
        while (collected.poll() != null) {
            anyCollected = true;
        }
        if (anyCollected) {
            drop(part -> part.array().refersTo(null));
        }
        Device.Value copy = copies.get(part(values));
        return copy == null ? null : copy.share();
    }

    /** Takes over a fresh copy, and returns what the caller uses and closes in its place. */
    synchronized Device.Value offer(Tensor values, Device.Value copy) {
        Part part = part(values);
        if (part == null || part.bytes() > capacity || copies.containsKey(part)) {
            return copy;
        }
        drop(unused -> used + part.bytes() > capacity);
        copies.put(part, copy);
        count(part.bytes());
        return copy.share();
    }

    /** A copy that a call is reading is freed when that call is done with it. */
    synchronized void clear() {
        drop(unused -> true);
    }

    private void drop(Predicate<Part> unwanted) {
        for (Iterator<Map.Entry<Part, Device.Value>> entries = copies.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<Part, Device.Value> entry = entries.next();
            if (unwanted.test(entry.getKey())) {
                count(-entry.getKey().bytes());
                entry.getValue().close();
                entries.remove();
            }
        }
    }

    private void count(long bytes) {
        used += bytes;
        Metric.CACHED_BYTES.add(bytes);
        Metric.DEVICE_VALUES.add(-Long.signum(bytes));
    }

    private @Nullable Part part(Tensor values) {
        Reference<Object> array = kept.get(Storage.array(values));
        return array == null
                ? null
                : new Part(
                        array,
                        values.dtype(),
                        Storage.offset(values),
                        values.shape().count());
    }
}
