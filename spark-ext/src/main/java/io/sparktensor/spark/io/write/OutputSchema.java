package io.sparktensor.spark.io.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sparktensor.arrow.ArrowElements;
import io.sparktensor.arrow.RowField;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.spark.io.rows.KeyType;
import io.sparktensor.spark.io.rows.Keys;
import io.sparktensor.spark.io.rows.Slab;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a file says about its tensor, besides the shape.
 *
 * @param entry its name in a safetensors file
 * @param names of the dimensions
 * @param columnNames of a matrix in a CSV file, or none
 */
public record OutputSchema(
        String entry,
        DType dtype,
        List<String> names,
        List<String> columnNames,
        @Nullable KeyType key) implements Serializable {

    /** Returns the key's field, if there is one, and then a tensor's. */
    public Schema arrow(Field tensor) {
        if (key == null) {
            return new Schema(List.of(tensor));
        }
        ArrowType type = hasIntegerKeys() ? ArrowElements.arrowType(DType.INT64) : ArrowType.Utf8.INSTANCE;
        return new Schema(List.of(Field.notNullable(key.column(), type), tensor));
    }

    Schema arrow(Shape shape) {
        return arrow(RowField.natural(column(), dtype, shape, names));
    }

    /** Returns the name of the tensor's column. */
    public String column() {
        return key != null && key.column().equals(RowField.COLUMN) ? "values" : RowField.COLUMN;
    }

    /** Keys of other types are written as text. */
    boolean hasIntegerKeys() {
        return key != null && key.family() == KeyType.Family.INTEGER;
    }

    /** Returns the keys as UTF-8. */
    Keys textKeys(Slab rows) {
        return Objects.requireNonNull(key).family() == KeyType.Family.TEXT
                ? rows.requireKeys()
                : Keys.of(IntStream.range(0, rows.rows())
                        .mapToObj(row -> keyText(rows, row).getBytes(UTF_8))
                        .toList());
    }

    String keyText(Slab rows, int row) {
        return Objects.requireNonNull(key).text(rows.requireKeys().get(row));
    }
}
