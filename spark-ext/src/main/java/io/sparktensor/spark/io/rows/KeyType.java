package io.sparktensor.spark.io.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.io.files.ColumnChoice;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/** A key column, and the encoding of its values, as Spark holds them in a row, as bytes that sort as they do. */
public record KeyType(String column, DataType sqlType, Family family) implements Serializable {
    private static final int DECIMAL_BYTES = 16;

    /** In a place, the partition stands above so many bits that count its rows. */
    private static final int ROW_BITS = 33;

    /** Keys of one family compare with each other, whatever their width. */
    public enum Family {
        INTEGER,
        TEXT,
        BINARY,
        DATE,
        TIMESTAMP,
        DECIMAL,
        FLOAT,
        PLACE,
        PLACE_IN_FILE
    }

    public static KeyType integer(String column) {
        return new KeyType(column, DataTypes.LongType, Family.INTEGER);
    }

    public static KeyType text(String column) {
        return new KeyType(column, DataTypes.StringType, Family.TEXT);
    }

    /** Returns the type for rows that have no key but their place in a DataFrame. */
    public static KeyType place() {
        return new KeyType("row", DataTypes.LongType, Family.PLACE);
    }

    /** Returns the type of what {@link #placeInFile(int, long, long)} gives. */
    public static KeyType placeInFile() {
        return new KeyType("row", DataTypes.BinaryType, Family.PLACE_IN_FILE);
    }

    /** Returns a key that sorts by a file's number, the start of a split in it, and any number that ascends there. */
    public static byte[] placeInFile(int file, long split, long row) {
        return ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES)
                .putInt(file)
                .putLong(split)
                .putLong(row)
                .array();
    }

    public static KeyType of(String column, DataType type) {
        Family family;
        if (type instanceof LongType
                || type instanceof IntegerType
                || type instanceof ShortType
                || type instanceof ByteType) {
            family = Family.INTEGER;
        } else if (type instanceof StringType) {
            family = Family.TEXT;
        } else if (type instanceof BinaryType) {
            family = Family.BINARY;
        } else if (type instanceof DateType) {
            family = Family.DATE;
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            family = Family.TIMESTAMP;
        } else if (type instanceof DecimalType) {
            family = Family.DECIMAL;
        } else if (type instanceof DoubleType || type instanceof FloatType) {
            family = Family.FLOAT;
        } else {
            throw Kind.DTYPE.error(
                    "column '%s' is %s; a key is a number, text, binary, a date or a timestamp",
                    column, type.simpleString());
        }
        return new KeyType(column, type, family);
    }

    public static byte[] encodeLong(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value ^ Long.MIN_VALUE).array();
    }

    public static long decodeLong(byte[] key) {
        return ByteBuffer.wrap(key).getLong() ^ Long.MIN_VALUE;
    }

    public byte[] encode(Object value) {
        return switch (family) {
            case INTEGER, DATE, TIMESTAMP, PLACE -> encodeLong(((Number) value).longValue());
            case TEXT -> ((UTF8String) value).getBytes().clone();
            case BINARY, PLACE_IN_FILE -> ((byte[]) value).clone();
            // Adding zero makes -0.0 the same key as 0.0, as in a join.
            case FLOAT -> encodeLong(sortable(Double.doubleToLongBits(((Number) value).doubleValue() + 0.0)));
            case DECIMAL -> {
                BigInteger unscaled =
                        ((Decimal) value).toJavaBigDecimal().setScale(scale()).unscaledValue();
                yield ByteBuffer.allocate(DECIMAL_BYTES)
                        .put(encodeLong(unscaled.shiftRight(Long.SIZE).longValue()))
                        .putLong(unscaled.longValue())
                        .array();
            }
        };
    }

    /** Adds the key in a row's column, which is not null. */
    public void add(SpecializedGetters row, int ordinal, Keys.Builder keys) {
        if (family == Family.TEXT) {
            keys.add(row.getUTF8String(ordinal).getBytes());
        } else if (family == Family.TIMESTAMP || sqlType instanceof LongType) {
            keys.add(row.getLong(ordinal));
        } else if (family == Family.DATE || sqlType instanceof IntegerType) {
            keys.add(row.getInt(ordinal));
        } else {
            keys.add(encode(row.get(ordinal, sqlType)));
        }
    }

    /** Returns the key of the {@link #place()} of a partition's row. */
    public static long placeOf(int partition, long row) {
        return ((long) partition << ROW_BITS) + row;
    }

    public Object decode(byte[] key) {
        return switch (family) {
            case TEXT -> UTF8String.fromBytes(key);
            case BINARY, PLACE_IN_FILE -> key;
            case DECIMAL -> Decimal.apply(decimal(key), ((DecimalType) sqlType).precision(), scale());
            case FLOAT -> sqlType instanceof FloatType ? (Object) (float) floating(key) : (Object) floating(key);
            case INTEGER, DATE, TIMESTAMP, PLACE ->
                switch (sqlType.defaultSize()) {
                    case Byte.BYTES -> (Object) (byte) decodeLong(key);
                    case Short.BYTES -> (Object) (short) decodeLong(key);
                    case Integer.BYTES -> (Object) (int) decodeLong(key);
                    default -> (Object) decodeLong(key);
                };
        };
    }

    /** Returns a key as it is written in a file or a message. */
    public String text(byte[] key) {
        return switch (family) {
            case INTEGER -> Long.toString(decodeLong(key));
            case TEXT -> new String(key, UTF_8);
            case PLACE_IN_FILE -> "a row of data file " + ByteBuffer.wrap(key).getInt();
            case BINARY -> HexFormat.of().formatHex(key);
            case DATE -> LocalDate.ofEpochDay(decodeLong(key)).toString();
            case TIMESTAMP ->
                Instant.EPOCH.plus(decodeLong(key), ChronoUnit.MICROS).toString();
            case DECIMAL -> decimal(key).toPlainString();
            case FLOAT -> NumberOutput.toString(floating(key), true);
            case PLACE ->
                "row " + decodeLong(key) % (1L << ROW_BITS) + " of partition " + (decodeLong(key) >> ROW_BITS);
        };
    }

    /** Returns what a message calls the row with a key. */
    public String describe(byte[] key) {
        return family == Family.PLACE || family == Family.PLACE_IN_FILE
                ? text(key)
                : "key " + ColumnChoice.quoted(text(key));
    }

    /** Returns the error for a row that does not have the shape of another. */
    public TensorException mismatch(byte[] key, Shape shape, byte[] otherKey, Shape other) {
        return Kind.SHAPE.error(
                "the value at %s has shape %s, but that at %s has %s", describe(key), shape, describe(otherKey), other);
    }

    /** Returns what two columns must share for equal bytes to mean equal keys. */
    String domain() {
        return family == Family.DECIMAL ? family + "" + scale() : family.toString();
    }

    TensorException repeated(byte[] key) {
        return Kind.ARGUMENT.error(
                "the key %s is repeated in column '%s'; each row needs its own",
                ColumnChoice.quoted(text(key)), column);
    }

    private int scale() {
        return ((DecimalType) sqlType).scale();
    }

    private BigDecimal decimal(byte[] key) {
        byte[] signed = key.clone();
        signed[0] ^= Byte.MIN_VALUE;
        return new BigDecimal(new BigInteger(signed), scale());
    }

    private static double floating(byte[] key) {
        return Double.longBitsToDouble(sortable(decodeLong(key)));
    }

    /** Maps a double's bits to a long of the same order, and back. */
    private static long sortable(long bits) {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }
}
