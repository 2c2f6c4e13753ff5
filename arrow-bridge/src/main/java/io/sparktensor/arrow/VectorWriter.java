package io.sparktensor.arrow;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Fills new Arrow vectors from tensors. */
final class VectorWriter {
    private static final int PIECE = 1 << 24;

    private VectorWriter() {}

    static FieldVector whole(Field field, Tensor tensor, BufferAllocator allocator) {
        return filled(field, allocator, vector -> {
            int rows = (int) RowField.rowCount(tensor.shape());
            FixedSizeListVector lists = (FixedSizeListVector) vector;
            put(tensor, reserve(lists.getDataVector(), tensor.shape().count()), 0);
            for (int row = 0; row < rows; row++) {
                lists.setNotNull(row);
            }
            lists.setValueCount(rows);
        });
    }

    static FieldVector rows(
            String name, TensorType type, List<? extends @Nullable Tensor> rows, BufferAllocator allocator) {
        List<@Nullable Tensor> stored = new ArrayList<>();
        for (Tensor row : rows) {
            try {
                stored.add(row == null ? null : Views.permute(type.requireMember(row), type.storageOrder()));
            } catch (TensorException e) {
                throw e.at("column '" + name + "', row " + stored.size());
            }
        }
        return filled(type.toField(name), allocator, vector -> {
            if (vector instanceof FixedSizeListVector lists) {
                putFixed(stored, lists);
            } else {
                putVariable(stored, (StructVector) vector);
            }
        });
    }

    private static void putFixed(List<@Nullable Tensor> rows, FixedSizeListVector lists) {
        BaseFixedWidthVector values = reserve(lists.getDataVector(), (long) rows.size() * lists.getListSize());
        for (int row = 0; row < rows.size(); row++) {
            Tensor tensor = rows.get(row);
            if (tensor == null) {
                lists.setNull(row);
            } else {
                lists.setNotNull(row);
                put(tensor, values, row * lists.getListSize());
            }
        }
        lists.setValueCount(rows.size());
    }

    private static void putVariable(List<@Nullable Tensor> rows, StructVector struct) {
        ListVector data = (ListVector) struct.getChildByOrdinal(0);
        long total = 0;
        List<@Nullable Tensor> shapes = new ArrayList<>();
        for (Tensor tensor : rows) {
            total += tensor == null ? 0 : tensor.shape().count();
            shapes.add(
                    tensor == null
                            ? null
                            : Tensor.of(Arrays.stream(tensor.shape().toArray())
                                    .mapToInt(Math::toIntExact)
                                    .toArray()));
        }
        BaseFixedWidthVector values = reserve(data.getDataVector(), total);
        for (int row = 0; row < rows.size(); row++) {
            Tensor tensor = rows.get(row);
            if (tensor == null) {
                struct.setNull(row);
            } else {
                struct.setIndexDefined(row);
                put(tensor, values, data.startNewValue(row));
                data.endValue(row, (int) tensor.shape().count());
            }
        }
        putFixed(shapes, (FixedSizeListVector) struct.getChildByOrdinal(1));
        struct.setValueCount(rows.size());
    }

    private static FieldVector filled(Field field, BufferAllocator allocator, Consumer<FieldVector> filler) {
        FieldVector vector = field.createVector(allocator);
        try {
            vector.setInitialCapacity(1);
            vector.allocateNew();
            filler.accept(vector);
            return vector;
        } catch (RuntimeException e) {
            vector.close();
            throw e;
        }
    }

    /** Makes room for values, all of them valid: those under a null row are zeros. */
    private static BaseFixedWidthVector reserve(FieldVector vector, long count) {
        if (count > Tensor.MAX_ELEMENTS) {
            throw Kind.LIMIT.error("%d values are past the limit of one Arrow vector; use several batches", count);
        }
        BaseFixedWidthVector values = (BaseFixedWidthVector) vector;
        values.allocateNew((int) count);
        values.getValidityBuffer().setOne(0L, count / Byte.SIZE);
        for (long i = count - count % Byte.SIZE; i < count; i++) {
            BitVectorHelper.setBit(values.getValidityBuffer(), i);
        }
        return values;
    }

    private static void put(Tensor tensor, BaseFixedWidthVector values, int at) {
        Tensor contiguous = Storage.isContiguous(tensor) ? tensor : Storage.copy(tensor);
        Object array = Storage.array(contiguous);
        int offset = Storage.offset(contiguous);
        int count = (int) tensor.shape().count();
        if (values instanceof BitVector bits) {
            for (int i = 0; i < count; i++) {
                bits.set(at + i, ((byte[]) array)[offset + i]);
            }
            return;
        }
        ArrowBuf data = values.getDataBuffer();
        int width = tensor.dtype().byteSize();
        for (long done = 0; done < count; done += PIECE) {
            int piece = (int) Math.min(PIECE, count - done);
            ByteBuffer target =
                    data.nioBuffer((at + done) * width, piece * width).order(ByteOrder.LITTLE_ENDIAN);
            Storage.write(tensor.dtype(), array, offset + (int) done, piece, target);
        }
    }
}
