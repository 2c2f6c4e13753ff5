package io.sparktensor.spark.io.table;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.ExactCast;
import io.sparktensor.spark.catalyst.encoding.ArrayEncoding;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.encoding.StructEncoding;
import io.sparktensor.spark.io.files.ColumnChoice;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Joins columns of numbers, and at most one of flat arrays or vectors, to the rows of a matrix. */
public final class SideBySide {
    /** Float64 holds every integer up to this size. */
    private static final long EXACT = 1L << 53;

    private SideBySide() {}

    /**
     * Returns an array column of the narrowest dtype for all.
     *
     * @param rounds whether an integer that float64 cannot hold is rounded, and not refused
     */
    public static Column of(Dataset<?> table, List<Column> columns, boolean rounds) {
        List<StructField> fields =
                List.of(table.select(columns.toArray(Column[]::new)).schema().fields());
        if (fields.isEmpty() || fields.size() != columns.size()) {
            throw Kind.ARGUMENT.error("a matrix needs a list of one or more single columns");
        }
        List<Encoding> encodings = fields.stream().map(SideBySide::flatEncoding).toList();
        List<String> names = fields.stream().map(StructField::name).toList();
        // A row that is too short in one list and too long in the next would go unnoticed.
        if (encodings.stream().filter(encoding -> !encoding.isNumber()).count() > 1) {
            throw Kind.SHAPE.error(
                    "several of the columns %s hold lists; read each alone, and join the tensors with cat",
                    ColumnChoice.listed(names));
        }
        DType dtype = encodings.stream()
                .map(Encoding::dtype)
                .reduce(ExactCast::common)
                .orElseThrow();
        DataType element = ArrayEncoding.standard(dtype, 0).writtenType();
        List<Column> lists = new ArrayList<>();
        List<Column> numbers = new ArrayList<>();
        for (int index = 0; index < columns.size(); index++) {
            Column column = columns.get(index);
            String name = names.get(index);
            if (!(encodings.get(index) instanceof ArrayEncoding arrays)) {
                flush(numbers, lists);
                lists.add(org.apache.spark.ml.functions.vector_to_array(column, "float64"));
                continue;
            }
            boolean checked = !rounds && dtype == DType.FLOAT64 && isWideInteger(arrays.elementType());
            if (arrays.isNumber()) {
                numbers.add(checked ? exactly(column, name) : column.cast(element));
            } else {
                flush(numbers, lists);
                lists.add(
                        checked
                                ? functions.transform(column, (Column value) -> exactly(value, name))
                                : column.cast(DataTypes.createArrayType(element)));
            }
        }
        flush(numbers, lists);
        return (lists.size() == 1 ? lists.get(0) : functions.concat(lists.toArray(Column[]::new)))
                .as(String.join(", ", names));
    }

    private static void flush(List<Column> numbers, List<Column> lists) {
        if (!numbers.isEmpty()) {
            lists.add(functions.array(numbers.toArray(Column[]::new)));
            numbers.clear();
        }
    }

    private static Encoding flatEncoding(StructField field) {
        return Encoding.of(field.dataType())
                .filter(encoding -> !(encoding instanceof StructEncoding) && encoding.rank() <= 1)
                .orElseThrow(() -> Kind.DTYPE.error(
                        "column %s is %s; only numbers, flat arrays and vectors stand side by side",
                        ColumnChoice.quoted(field.name()), field.dataType().simpleString()));
    }

    private static boolean isWideInteger(DataType type) {
        return type instanceof LongType || (type instanceof DecimalType decimal && decimal.scale() == 0);
    }

    private static Column exactly(Column integer, String name) {
        UDF1<@Nullable String, @Nullable Double> large = digits -> {
            if (digits == null) {
                return null;
            }
            BigDecimal value = new BigDecimal(digits);
            if (new BigDecimal(value.doubleValue()).compareTo(value) != 0) {
                throw Kind.DTYPE.error(
                        "%s in column %s would be rounded to float64; leave the column out, or ask for that type",
                        digits, ColumnChoice.quoted(name));
            }
            return value.doubleValue();
        };
        return functions
                .when(integer.between(-EXACT, EXACT), integer.cast(DataTypes.DoubleType))
                .otherwise(functions.udf(large, DataTypes.DoubleType).apply(integer.cast(DataTypes.StringType)));
    }
}
