package io.sparktensor.spark.io.rows;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.spark.block.Parcel;
import io.sparktensor.spark.runtime.Iterators;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Adjacent whole rows of a tensor, with their keys if it has some. In an RDD it is a {@link Parcel}. */
public record Slab(Tensor values, @Nullable Keys keys) {
    /** The elements of a slab that a reader makes, unless one row has more. */
    public static final int ELEMENTS = 1 << 18;

    /** Returns how many rows of a shape make a slab. */
    public static int rowsOf(Shape row) {
        return (int) Math.max(1, ELEMENTS / Math.max(1, row.count()));
    }

    /** Returns a slab whose rows have no elements. */
    public static Slab of(Keys keys) {
        return new Slab(Tensor.zeros(DType.BOOL, keys.count(), 0), keys);
    }

    public static Slab of(Parcel parcel) {
        return new Slab(
                parcel.tensor(0), parcel.tensors().size() == 1 ? null : Keys.of(parcel.tensor(1), parcel.tensor(2)));
    }

    public Parcel toParcel(int target, long sender) {
        return keys == null
                ? new Parcel(target, sender, values)
                : new Parcel(target, sender, values, keys.bytes(), keys.offsets());
    }

    public int rows() {
        return values.shape().intSize(0);
    }

    public Keys requireKeys() {
        return Objects.requireNonNull(keys);
    }

    /** Returns one row as a view. */
    public Tensor row(int row) {
        return Views.reshape(
                Views.slice(values, 0, row, 1, 1),
                values.shape().range(1, values.shape().rank()));
    }

    public Slab select(int[] rows) {
        if (rows.length == rows() && IntStream.range(0, rows.length).allMatch(i -> rows[i] == i)) {
            return this;
        }
        Object source = Storage.array(Storage.dense(values));
        Tensor chosen = Storage.allocate(values.dtype(), values.shape().with(0, rows.length));
        int width = (int) values.shape().with(0, 1).count();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(source, rows[i] * width, Storage.array(chosen), i * width, width);
        }
        return new Slab(chosen, keys == null ? null : keys.select(rows));
    }

    /** Returns a sum over the keyed rows, so that neither their order nor their split into slabs matters. */
    long checksum() {
        Object array = Storage.array(Storage.dense(values));
        int width = (int) values.shape().with(0, 1).count();
        ByteBuffer bytes =
                ByteBuffer.allocate(width * values.dtype().byteSize()).order(ByteOrder.nativeOrder());
        CRC32C row = new CRC32C();
        long sum = 0;
        for (int index = 0; index < rows(); index++) {
            Storage.write(values.dtype(), array, index * width, width, bytes.clear());
            row.reset();
            requireKeys().addTo(row, index);
            row.update(bytes.flip());
            sum += row.getValue() + 1;
        }
        return sum;
    }

    /** Returns the rows in some of the ranges between ascending bounds, each under the number of its range. */
    Iterator<Parcel> split(Keys bounds, IntPredicate wanted) {
        int[][] groups = requireKeys().split(bounds);
        int[] used = IntStream.range(0, groups.length)
                .filter(range -> groups[range].length > 0 && wanted.test(range))
                .toArray();
        return Iterators.map(used, range -> select(groups[range]).toParcel(range, 0));
    }
}
