package io.sparktensor.cpu;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.core.Walk;
import java.util.List;

/** Picks elements by indices or by a mask, and joins tensors. */
public final class Indexing {
    /** Addresses are collected for this many elements, so that one loop for each array type serves every picker. */
    private static final int BATCH = 1024;

    private static final int SHORTEST_BULK_COPY = 4;

    private Indexing() {}

    static Tensor gather(Tensor source, int axis, Tensor index) {
        Tensor result = Storage.allocate(source.dtype(), index.shape());
        int total = (int) index.shape().count();
        if (total == 0) {
            return result;
        }
        Walk walk = new Walk(Views.expand(Views.slice(source, axis, 0, 1, 1), index.shape()), index);
        long[] indices = (long[]) Storage.array(index);
        int stride = Storage.stride(source, axis);
        int sourceStep = walk.runStride(0);
        int indexStep = walk.runStride(1);
        int length = walk.runLength();
        Picker picker = new Picker(source, result);
        for (int run = 0; run < total / length; run++) {
            int base = walk.runStart(0, run);
            int first = walk.runStart(1, run);
            for (int i = 0; i < length; i++) {
                picker.add(base + i * sourceStep + (int) indices[first + i * indexStep] * stride);
            }
        }
        return picker.finish();
    }

    static Tensor indexSelect(Tensor source, int axis, Tensor index) {
        Shape shape = source.shape().with(axis, index.shape().count());
        Storage.requireFits(shape);
        if (shape.count() == 0) {
            return Storage.allocate(source.dtype(), shape);
        }
        AxisSplit split = AxisSplit.of(shape, axis);
        Walk slices = new Walk(Views.slice(source, axis, 0, 1, 1));
        int inner = split.inner();
        if (inner < SHORTEST_BULK_COPY || slices.runStride(0) != 1 || slices.runLength() % inner != 0) {
            Shape along = Shape.of().padded(shape.rank()).with(axis, split.length());
            return gather(source, axis, Views.expand(Views.reshape(index, along), shape));
        }
        Tensor result = Storage.allocate(source.dtype(), shape);
        Object from = Storage.array(source);
        Object to = Storage.array(result);
        long[] indices = (long[]) Storage.array(Storage.dense(index));
        int stride = Storage.stride(source, axis);
        int slicesInRun = slices.runLength() / inner;
        int at = 0;
        for (int outer = 0; outer < split.outer(); outer++) {
            int base = slices.runStart(0, outer / slicesInRun) + outer % slicesInRun * inner;
            for (long picked : indices) {
                System.arraycopy(from, base + (int) picked * stride, to, at, inner);
                at += inner;
            }
        }
        return result;
    }

    /** Returns the vector of the values where a bool mask of the same shape holds. */
    public static Tensor compact(Tensor values, Tensor mask) {
        byte[] keep = (byte[]) Storage.array(Storage.dense(mask));
        int count = 0;
        for (byte kept : keep) {
            count += kept;
        }
        Picker picker = new Picker(values, Tensor.zeros(values.dtype(), count));
        Walk walk = new Walk(values);
        int length = walk.runLength();
        int step = walk.runStride(0);
        for (int run = 0, at = 0; at < keep.length; run++) {
            int base = walk.runStart(0, run);
            for (int i = 0; i < length; i++) {
                picker.addIf(base + i * step, keep[at++]);
            }
        }
        return picker.finish();
    }

    public static Tensor concatenate(List<Tensor> parts, int axis) {
        long length = parts.stream().mapToLong(part -> part.shape().size(axis)).sum();
        Tensor result =
                Storage.allocate(parts.get(0).dtype(), parts.get(0).shape().with(axis, length));
        long start = 0;
        for (Tensor part : parts) {
            Storage.copy(part, Views.slice(result, axis, start, part.shape().size(axis), 1));
            start += part.shape().size(axis);
        }
        return result;
    }

    /** Fills a dense tensor, in order, with the elements at given addresses of another's array. */
    private static final class Picker {
        private final Object source;
        private final Tensor result;
        private final int[] addresses;
        private int pending;
        private int written;

        Picker(Tensor source, Tensor result) {
            this.source = Storage.array(source);
            this.result = result;
            this.addresses = new int[(int) Math.min(BATCH, result.shape().count() + 1)];
        }

        void add(int address) {
            addIf(address, 1);
        }

        /** Takes the condition as 0 or 1, because a branch on a random mask is mispredicted half the time. */
        void addIf(int address, int condition) {
            addresses[pending] = address;
            pending += condition;
            if (pending == addresses.length) {
                flush();
            }
        }

        Tensor finish() {
            flush();
            return result;
        }

        private void flush() {
            Object target = Storage.array(result);
            int at = written;
            int count = pending;
            if (source instanceof float[] from && target instanceof float[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            } else if (source instanceof double[] from && target instanceof double[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            } else if (source instanceof long[] from && target instanceof long[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            } else if (source instanceof int[] from && target instanceof int[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            } else if (source instanceof short[] from && target instanceof short[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            } else if (source instanceof byte[] from && target instanceof byte[] to) {
                for (int i = 0; i < count; i++) {
                    to[at + i] = from[addresses[i]];
                }
            }
            written += count;
            pending = 0;
        }
    }
}
