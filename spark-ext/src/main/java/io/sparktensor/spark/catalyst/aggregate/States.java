package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** An accumulator's state as bytes. Streaming checkpoints hold these, so the layout starts with its version. */
public final class States {
    private static final byte VERSION = 1;

    /** A dtype's code is its index. */
    private static final List<DType> DTYPES = List.of(
            DType.BOOL, DType.UINT8, DType.INT8, DType.INT16, DType.INT32, DType.INT64, DType.FLOAT32, DType.FLOAT64);

    private States() {}

    public static byte[] write(List<Tensor> state) {
        long size = 1;
        for (Tensor tensor : state) {
            size += 3 + (long) Long.BYTES * tensor.shape().rank();
            size += tensor.shape().count() * tensor.dtype().byteSize();
            size += tensor.names().stream()
                    .mapToLong(name -> Integer.BYTES + utf8(name).length)
                    .sum();
        }
        if (size > Tensor.MAX_ELEMENTS) {
            throw Kind.LIMIT.error(
                    "a group's state of %d bytes is past the limit of 2 GiB; use a DistributedTensor", size);
        }
        ByteBuffer bytes =
                ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN).put(VERSION);
        for (Tensor tensor : state) {
            Shape shape = tensor.shape();
            bytes.put((byte) DTYPES.indexOf(tensor.dtype()))
                    .put((byte) shape.rank())
                    .put((byte) tensor.names().size());
            Arrays.stream(shape.toArray()).forEach(bytes::putLong);
            tensor.names().forEach(name -> bytes.putInt(utf8(name).length).put(utf8(name)));
            Storage.write(tensor.dtype(), Storage.array(Storage.dense(tensor)), 0, (int) shape.count(), bytes);
        }
        return bytes.array();
    }

    public static List<Tensor> read(byte[] written) {
        ByteBuffer bytes = ByteBuffer.wrap(written).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.get() != VERSION) {
            throw Kind.FILE.error(
                    "an aggregate's state has version %d, but this release reads version %d", written[0], VERSION);
        }
        List<Tensor> state = new ArrayList<>();
        while (bytes.hasRemaining()) {
            DType dtype = DTYPES.get(bytes.get());
            long[] sizes = new long[bytes.get()];
            String[] names = new String[bytes.get()];
            Arrays.setAll(sizes, axis -> bytes.getLong());
            for (int axis = 0; axis < names.length; axis++) {
                byte[] name = new byte[bytes.getInt()];
                bytes.get(name);
                names[axis] = new String(name, StandardCharsets.UTF_8);
            }
            Tensor tensor = Tensor.zeros(dtype, sizes);
            Storage.read(
                    dtype, bytes, Storage.array(tensor), 0, (int) tensor.shape().count());
            state.add(tensor.withNames(names));
        }
        return state;
    }

    /** Returns a count as a part of a state. */
    static Tensor count(long count) {
        return Tensor.of(new long[] {count});
    }

    static long count(Tensor part) {
        return part.get(0).asLong();
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
