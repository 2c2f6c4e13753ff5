package io.sparktensor.format;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.core.Window;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Where a tensor's elements lie in a file, uncompressed and without gaps. */
public record RawLayout(long offset, ElementType type, boolean bigEndian, boolean columnMajor, Shape shape)
        implements Serializable {

    /** A stream that can be moved to any position. */
    public interface Seeker {
        InputStream at(long position) throws IOException;

        static Seeker of(FileInputStream in) {
            return position -> {
                in.getChannel().position(position);
                return in;
            };
        }
    }

    /** Returns the position after the last element. */
    public long end() {
        return offset + shape.count() * type.byteSize();
    }

    /** Returns this layout in a file where so many bytes precede it. */
    public RawLayout after(long bytes) {
        return new RawLayout(offset + bytes, type, bigEndian, columnMajor, shape);
    }

    /** Refuses a file that is too short for this layout. */
    public RawLayout within(long fileLength) {
        long needed = shape.count() * type.byteSize();
        if (needed > fileLength - offset) {
            throw Kind.FILE.error(
                    "it is truncated: %s %s needs %d bytes, but only %d follow the header",
                    type, shape, needed, Math.max(0, fileLength - offset));
        }
        return this;
    }

    /** Reads one window, touching only its own bytes. */
    public Tensor read(Seeker file, Window window) throws IOException {
        if (columnMajor) {
            int[] reversed = IntStream.range(0, shape.rank())
                    .map(axis -> shape.rank() - 1 - axis)
                    .toArray();
            long[] origin = Arrays.stream(reversed).mapToLong(window::start).toArray();
            Tensor transposed = new RawLayout(offset, type, bigEndian, false, shape.select(reversed))
                    .read(file, new Window(origin, window.shape().select(reversed)));
            return Storage.dense(Views.permute(transposed, reversed));
        }
        Shape wanted = window.shape();
        Tensor result = Storage.allocate(type.dtype(), wanted);
        if (wanted.count() == 0) {
            return result;
        }
        int outerRank = Math.max(0, shape.rank() - 1);
        while (outerRank > 0 && wanted.size(outerRank) == shape.size(outerRank)) {
            outerRank--;
        }
        Shape runs = wanted.range(0, outerRank);
        int length = (int) (wanted.count() / runs.count());
        ByteOrder order = bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        for (int run = 0; run < runs.count(); run++) {
            long[] first = window.origin();
            long[] steps = runs.coordinates(run);
            for (int axis = 0; axis < outerRank; axis++) {
                first[axis] += steps[axis];
            }
            InputStream in = file.at(offset + shape.position(first) * type.byteSize());
            RawElements.read(in, type, order, Storage.array(result), run * length, length);
        }
        return result;
    }
}
