package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.Scalar;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.catalyst.encoding.ArrayEncoding;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.ReadBuffer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** How the SQL value of one argument is read. */
public sealed interface Input extends Serializable {
    /** Returns what a value that is not null means, or null for a list that lacks a tensor. */
    @Nullable
    Object read(Object value, ReadBuffer buffer);

    /** Returns the encodings of the tensors in the argument. */
    default List<Encoding> encodings() {
        return List.of();
    }

    /**
     * A tensor, or a number in a tensor's place; either is read as a {@link Tensor}.
     *
     * @param doubleColumn whether this is a float64 number that is no literal, though the optimizer may make it one
     */
    record One(Encoding encoding, boolean doubleColumn) implements Input {
        @Override
        public Object read(Object value, ReadBuffer buffer) {
            return encoding.read(value, buffer);
        }

        @Override
        public List<Encoding> encodings() {
            return List.of(encoding);
        }
    }

    /** A list of tensors: an array with one encoding, or a struct with one for each field. */
    record Many(DataType type, List<Encoding> encodings) implements Input {
        public Encoding encoding(int index) {
            return encodings.get(type instanceof ArrayType ? 0 : index);
        }

        @Override
        public @Nullable Object read(Object value, ReadBuffer buffer) {
            Object[] items = type instanceof ArrayType array
                    ? ((ArrayData) value).toObjectArray(array.elementType())
                    : fields((InternalRow) value, (StructType) type);
            if (Arrays.asList(items).contains(null)) {
                return null;
            }
            List<Tensor> tensors = new ArrayList<>();
            for (Object item : items) {
                try {
                    tensors.add(encoding(tensors.size()).read(item));
                } catch (TensorException error) {
                    throw error.at("entry " + tensors.size());
                }
            }
            return tensors;
        }

        private static Object[] fields(InternalRow row, StructType struct) {
            Object[] fields = new Object[struct.size()];
            Arrays.setAll(
                    fields,
                    i -> row.isNullAt(i) ? null : row.get(i, struct.apply(i).dataType()));
            return fields;
        }
    }

    /** A {@link Scalar}, a string, or a list of them. */
    record Option(DataType type) implements Input {
        @Override
        public Object read(Object value, ReadBuffer buffer) {
            if (!(type instanceof ArrayType array)) {
                return plain(value);
            }
            List<Object> items = new ArrayList<>();
            for (Object item : ((ArrayData) value).toObjectArray(array.elementType())) {
                if (item == null) {
                    throw Kind.ARGUMENT.error("the element at [%d] is null", items.size());
                }
                items.add(plain(item));
            }
            return items;
        }

        private static Object plain(Object value) {
            return value instanceof UTF8String text ? text.toString() : ArrayEncoding.number(value);
        }
    }

    /** A key to sort by, or bytes: a value that stays as Spark holds it. */
    record Verbatim(DataType type) implements Input {
        @Override
        public Object read(Object value, ReadBuffer buffer) {
            return value;
        }
    }
}
