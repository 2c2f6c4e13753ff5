package io.sparktensor.spark.catalyst.encoding;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A tensor's elements as a BINARY value: little-endian and row-major, as NumPy's {@code tobytes} gives them. */
public final class Bytes {
    private Bytes() {}

    /** Returns a vector. */
    public static Tensor read(DType dtype, byte[] bytes) {
        if (bytes.length % dtype.byteSize() != 0) {
            throw Kind.SHAPE.error("%d bytes are no whole number of %s elements", bytes.length, dtype);
        }
        int count = bytes.length / dtype.byteSize();
        Tensor tensor = Storage.allocate(dtype, ValueLimit.require(Shape.of(count)));
        Storage.read(dtype, ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), Storage.array(tensor), 0, count);
        for (int i = 0; dtype == DType.BOOL && i < count; i++) {
            ((byte[]) Storage.array(tensor))[i] = (byte) (bytes[i] == 0 ? 0 : 1);
        }
        return tensor;
    }

    public static byte[] write(Tensor tensor) {
        int count = (int) ValueLimit.require(tensor.shape()).count();
        ByteBuffer bytes =
                ByteBuffer.allocate(count * tensor.dtype().byteSize()).order(ByteOrder.LITTLE_ENDIAN);
        Storage.write(tensor.dtype(), Storage.array(Storage.dense(tensor)), 0, count, bytes);
        return bytes.array();
    }
}
