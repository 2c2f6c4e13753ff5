package io.sparktensor.format;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/** Moves a tensor's elements to and from a stream of row-major bytes, through a buffer that stays in the cache. */
public final class RawElements {
    private static final int BUFFER_BYTES = 1 << 17;
    private static final int SLAB_ELEMENTS = 1 << 17;

    /** The kernel copies a file straight into this; a stream would copy it twice more on its way. */
    private static final ThreadLocal<ByteBuffer> DIRECT =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(BUFFER_BYTES));

    private RawElements() {}

    /** Receives adjacent elements of an array. */
    public interface RunConsumer {
        void accept(Object array, int from, int count) throws IOException;
    }

    /** Presents all elements in row-major order; a strided tensor is copied a small slab at a time. */
    public static void forEachRun(Tensor tensor, RunConsumer consumer) throws IOException {
        Shape shape = tensor.shape();
        if (Storage.isContiguous(tensor)) {
            consumer.accept(Storage.array(tensor), Storage.offset(tensor), (int) shape.count());
        } else if (shape.count() <= SLAB_ELEMENTS) {
            forEachRun(Storage.copy(tensor), consumer);
        } else {
            int axis = 0;
            while (shape.size(axis) == 1) {
                axis++;
            }
            long size = shape.size(axis);
            long step = Math.max(1, SLAB_ELEMENTS / (shape.count() / size));
            for (long start = 0; start < size; start += step) {
                forEachRun(Views.slice(tensor, axis, start, Math.min(step, size - start), 1), consumer);
            }
        }
    }

    /** Writes the elements little-endian, a bool as one byte. */
    public static void write(Tensor tensor, OutputStream out) throws IOException {
        DType dtype = tensor.dtype();
        byte[] bytes = new byte[(int) Math.min(tensor.shape().count() * dtype.byteSize(), BUFFER_BYTES)];
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        forEachRun(tensor, (array, from, count) -> {
            for (int done = 0; done < count; ) {
                int piece = Math.min(count - done, buffer.capacity() / dtype.byteSize());
                Storage.write(dtype, array, from + done, piece, buffer.clear());
                out.write(bytes, 0, buffer.position());
                done += piece;
            }
        });
    }

    /** Reads exactly {@code count} elements into an array of the type's dtype. */
    public static void read(InputStream in, ElementType type, ByteOrder order, Object array, int at, int count)
            throws IOException {
        FileChannel file = in instanceof FileInputStream local ? local.getChannel() : null;
        ByteBuffer buffer = file != null
                ? DIRECT.get()
                : ByteBuffer.allocate((int) Math.min((long) count * type.byteSize(), BUFFER_BYTES));
        for (int done = 0; done < count; ) {
            int piece = Math.min(count - done, buffer.capacity() / type.byteSize());
            if (file == null) {
                readFully(in, buffer.array(), piece * type.byteSize());
            } else {
                readFully(file, buffer.clear().limit(piece * type.byteSize()));
            }
            type.decode(buffer.clear().order(order), array, at + done, piece);
            done += piece;
        }
    }

    private static void readFully(FileChannel file, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (file.read(buffer) < 0) {
                throw new EOFException("the data ends early");
            }
        }
    }

    /** Fills the start of an array, or throws {@link EOFException}. */
    public static void readFully(InputStream in, byte[] bytes, int length) throws IOException {
        if (in.readNBytes(bytes, 0, length) < length) {
            throw new EOFException("the data ends early");
        }
    }
}
