package io.sparktensor.spark.catalyst.aggregate;

import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Keeps SQL values of one type as bytes, and orders them as {@code ORDER BY} does. For one thread. */
final class SortKeys {
    private final DataType type;
    private final UnsafeProjection packer;
    private final Comparator<InternalRow> order;

    SortKeys(DataType type) {
        this.type = type;
        packer = UnsafeProjection.create(new DataType[] {type});
        order = InterpretedOrdering.forSchema(
                CollectionConverters.asScala(List.of(type)).toSeq());
    }

    byte[] pack(@Nullable Object value) {
        return packer.apply(new GenericInternalRow(new Object[] {value})).copy().getBytes();
    }

    @Nullable
    Object unpack(byte[] packed) {
        return row(packed).get(0, type);
    }

    int compare(byte[] first, byte[] second) {
        return order.compare(row(first), row(second));
    }

    private static UnsafeRow row(byte[] bytes) {
        UnsafeRow row = new UnsafeRow(1);
        row.pointTo(bytes, bytes.length);
        return row;
    }
}
