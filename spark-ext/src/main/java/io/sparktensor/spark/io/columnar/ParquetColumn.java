package io.sparktensor.spark.io.columnar;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.ElementType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/**
 * A primitive column of a Parquet schema: a leaf of one of the table's columns.
 *
 * @param number among all leaves of the file
 * @param defined the definition level of a value that is not null
 * @param listLevels for each depth of list, the definition level at which it has an element
 */
record ParquetColumn(int number, List<String> path, SchemaElement element, int defined, List<Integer> listLevels)
        implements Serializable {
    private static final int MAX_DEPTH = 64;
    private static final int INT64_DIGITS = 18;

    /** Takes the field that comes next in a schema, and adds its leaves. */
    static void collect(
            Iterator<SchemaElement> schema,
            List<String> above,
            int level,
            List<Integer> lists,
            List<ParquetColumn> leaves) {
        if (above.size() > MAX_DEPTH) {
            throw Kind.LIMIT.error("its schema is past the limit of %d levels", MAX_DEPTH);
        }
        SchemaElement element = schema.next();
        List<String> path =
                Stream.concat(above.stream(), Stream.of(element.name)).toList();
        int defined = level + (element.repetition_type == FieldRepetitionType.REQUIRED ? 0 : 1);
        List<Integer> listLevels = element.repetition_type == FieldRepetitionType.REPEATED
                ? Stream.concat(lists.stream(), Stream.of(defined)).toList()
                : lists;
        if (element.isSetType() && element.num_children == 0) {
            leaves.add(new ParquetColumn(leaves.size(), path, element, defined, listLevels));
        }
        for (int child = 0; child < element.num_children; child++) {
            collect(schema, path, defined, listLevels, leaves);
        }
    }

    int rank() {
        return listLevels.size();
    }

    /** Returns the annotation, in the words of old files where they have one, or else the physical type. */
    String typeName() {
        LogicalType logical = element.logicalType;
        String name;
        if (logical != null && logical.isSetINTEGER()) {
            name = (logical.getINTEGER().isSigned ? "int" : "uint") + logical.getINTEGER().bitWidth;
        } else if (logical != null && logical.isSet()) {
            name = logical.getSetField().getFieldName();
        } else if (element.isSetConverted_type()) {
            name = element.converted_type == ConvertedType.UTF8
                    ? "string"
                    : element.converted_type.name().replace("INT_", "INT");
        } else {
            name = element.type.name();
        }
        return name.toLowerCase(Locale.ROOT);
    }

    boolean isText() {
        return typeName().equals("string");
    }

    boolean isDecimal() {
        return typeName().equals("decimal");
    }

    int scale() {
        return element.isSetLogicalType() ? element.logicalType.getDECIMAL().scale : element.scale;
    }

    /** Returns nothing for text, dates, times and the like. A decimal is float64, unless it is always an int64. */
    Optional<ElementType> elementType() {
        return switch (typeName()) {
            case "boolean" -> Optional.of(ElementType.BOOL);
            case "float" -> Optional.of(ElementType.FLOAT32);
            case "double" -> Optional.of(ElementType.FLOAT64);
            case "decimal" -> {
                int digits =
                        element.isSetLogicalType() ? element.logicalType.getDECIMAL().precision : element.precision;
                yield Optional.of(scale() == 0 && digits <= INT64_DIGITS ? ElementType.INT64 : ElementType.FLOAT64);
            }
            default ->
                Arrays.stream(ElementType.values())
                        .filter(type -> type.toString().equals(typeName()))
                        .findFirst();
        };
    }

    /** Returns the bytes of a plain value that is a number as it stands, or else 0. */
    int plainBytes() {
        return isDecimal()
                ? 0
                : switch (element.type) {
                    case INT32, FLOAT -> Integer.BYTES;
                    case INT64, DOUBLE -> Long.BYTES;
                    case FIXED_LEN_BYTE_ARRAY -> element.type_length;
                    case BOOLEAN, INT96, BYTE_ARRAY -> 0;
                };
    }

    /** Returns this column as the library's decoders want it. */
    ColumnDescriptor descriptor() {
        PrimitiveTypeName physical = element.type == Type.BYTE_ARRAY
                ? PrimitiveTypeName.BINARY
                : PrimitiveTypeName.valueOf(element.type.name());
        return new ColumnDescriptor(
                path.toArray(String[]::new),
                new PrimitiveType(Repetition.OPTIONAL, physical, element.type_length, element.name),
                rank(),
                defined);
    }
}
