package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.Conversions;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.ElementType;
import io.sparktensor.spark.io.rows.KeyType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** One primitive column of Parquet, whose rows are numbers or nested lists, rebuilt from the levels beside each value. */
final class ParquetLeaf {
    private final ColumnReader reader;
    private final PrimitiveTypeName physical;
    private final ElementType type;
    private final int scale;
    private final int defined;

    /** For each depth of list, the definition level at which it has an element. */
    private final int[] listLevels;

    private long remaining;
    private long[] integers = new long[0];
    private double[] floats = new double[0];
    private int count;

    ParquetLeaf(MessageType schema, ColumnDescriptor column, ColumnReader reader, long valueCount) {
        this.reader = reader;
        remaining = valueCount;
        physical = column.getPrimitiveType().getPrimitiveTypeName();
        type = elementType(column.getPrimitiveType()).orElse(ElementType.BOOL);
        scale = column.getPrimitiveType().getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                ? decimal.getScale()
                : 0;
        defined = column.getMaxDefinitionLevel();
        listLevels = IntStream.rangeClosed(1, column.getPath().length)
                .mapToObj(depth -> Arrays.copyOf(column.getPath(), depth))
                .filter(path -> schema.getType(path).isRepetition(Type.Repetition.REPEATED))
                .mapToInt(schema::getMaxDefinitionLevel)
                .toArray();
    }

    /** Returns nothing for text, dates, times and the like. A decimal is float64, unless it is always an int64. */
    static Optional<ElementType> elementType(PrimitiveType primitive) {
        LogicalTypeAnnotation logical = primitive.getLogicalTypeAnnotation();
        if (logical instanceof IntLogicalTypeAnnotation integer) {
            return Optional.of(ElementType.valueOf((integer.isSigned() ? "INT" : "UINT") + integer.getBitWidth()));
        }
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return Optional.of(
                    decimal.getScale() == 0 && decimal.getPrecision() <= 18 ? ElementType.INT64 : ElementType.FLOAT64);
        }
        if (logical != null) {
            return logical instanceof Float16LogicalTypeAnnotation
                    ? Optional.of(ElementType.FLOAT16)
                    : Optional.empty();
        }
        return switch (primitive.getPrimitiveTypeName()) {
            case BOOLEAN -> Optional.of(ElementType.BOOL);
            case INT32 -> Optional.of(ElementType.INT32);
            case INT64 -> Optional.of(ElementType.INT64);
            case FLOAT -> Optional.of(ElementType.FLOAT32);
            case DOUBLE -> Optional.of(ElementType.FLOAT64);
            default -> Optional.empty();
        };
    }

    /** Reads rows of a column without lists. */
    Tensor readNumbers(int rows, BitSet nulls) {
        count = 0;
        reserve(rows);
        for (int row = 0; row < rows; row++) {
            if (level() == defined) {
                append();
            } else {
                nulls.set(count++);
            }
            consume();
        }
        return values(Shape.of(rows));
    }

    byte @Nullable [] readKey(boolean text) {
        byte[] key = level() < defined ? null : text ? reader.getBinary().getBytes() : KeyType.encodeLong(integer());
        consume();
        return key;
    }

    /** Reads one row, which is null if it is missing as a whole. */
    @Nullable
    Tensor readRow() {
        int rank = listLevels.length;
        if (level() < (rank == 0 ? defined : listLevels[0] - 1)) {
            consume();
            return null;
        }
        long[] sizes = new long[rank];
        long[] lengths = new long[rank];
        Arrays.fill(sizes, -1);
        int open = 0;
        boolean holdsNull = false;
        count = 0;
        do {
            int repetition = reader.getCurrentRepetitionLevel();
            int level = level();
            for (; open > repetition; open--) {
                endList(sizes, lengths, open - 1);
            }
            // The value continues the list at depth repetition - 1, and starts those below it as far as it is defined.
            for (int depth = Math.max(0, repetition - 1); depth < rank && level >= listLevels[depth] - 1; depth++) {
                lengths[depth] += level >= listLevels[depth] ? 1 : 0;
                open = depth + 1;
                if (level < listLevels[depth]) {
                    break;
                }
            }
            if (level == defined) {
                reserve(count + 1);
                append();
            } else {
                holdsNull |= level != listLevels[open - 1] - 1;
            }
            consume();
        } while (remaining > 0 && reader.getCurrentRepetitionLevel() > 0);
        for (; open > 0; open--) {
            endList(sizes, lengths, open - 1);
        }
        if (holdsNull) {
            throw Kind.ARGUMENT.error("it holds a null");
        }
        return values(
                Shape.of(Arrays.stream(sizes).map(size -> Math.max(0, size)).toArray()));
    }

    private static void endList(long[] sizes, long[] lengths, int depth) {
        if (sizes[depth] >= 0 && sizes[depth] != lengths[depth]) {
            throw Kind.SHAPE.error("it is ragged, with lists of %d and of %d values", sizes[depth], lengths[depth]);
        }
        sizes[depth] = lengths[depth];
        lengths[depth] = 0;
    }

    private int level() {
        if (remaining <= 0) {
            throw Kind.FILE.error("it has fewer values than the file promises");
        }
        return reader.getCurrentDefinitionLevel();
    }

    private void consume() {
        remaining--;
        reader.consume();
    }

    private void reserve(int size) {
        if (type.dtype().isFloating() && floats.length < size) {
            floats = Arrays.copyOf(floats, Math.max(size, 2 * floats.length));
        } else if (!type.dtype().isFloating() && integers.length < size) {
            integers = Arrays.copyOf(integers, Math.max(size, 2 * integers.length));
        }
    }

    private void append() {
        switch (type) {
            case FLOAT64 ->
                floats[count++] = physical == PrimitiveTypeName.DOUBLE
                        ? reader.getDouble()
                        : new BigDecimal(unscaled(), scale).doubleValue();
            case FLOAT32 -> floats[count++] = reader.getFloat();
            case FLOAT16 ->
                floats[count++] = ElementType.widenHalf(reader.getBinary().get2BytesLittleEndian());
            default -> integers[count++] = integer();
        }
    }

    private long integer() {
        return switch (physical) {
            case BOOLEAN -> reader.getBoolean() ? 1 : 0;
            case INT32 ->
                type == ElementType.UINT32 ? Integer.toUnsignedLong(reader.getInteger()) : reader.getInteger();
            case INT64 -> type == ElementType.UINT64 ? ElementType.requireSigned(reader.getLong()) : reader.getLong();
            default -> unscaled().longValueExact();
        };
    }

    private BigInteger unscaled() {
        boolean narrow = physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64;
        return narrow
                ? BigInteger.valueOf(integer())
                : new BigInteger(reader.getBinary().getBytes());
    }

    private Tensor values(Shape shape) {
        Tensor values = Storage.allocate(type.dtype(), shape);
        Object array = Storage.array(values);
        if (array instanceof double[] doubles) {
            System.arraycopy(floats, 0, doubles, 0, count);
        } else if (array instanceof float[] singles) {
            Conversions.toFloats(DType.FLOAT64, floats, 0, 1, singles, 0, count);
        } else {
            Conversions.fromLongs(integers, 0, array, 0, count);
        }
        return values;
    }
}
