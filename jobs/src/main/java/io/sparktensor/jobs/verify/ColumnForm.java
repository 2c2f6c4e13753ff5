package io.sparktensor.jobs.verify;

import io.sparktensor.core.DType;
import io.sparktensor.core.OperatorInfo;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Runs each call as a query on a row that holds the call's tensors. */
class ColumnForm implements Form {
    private static final Set<String> OPERATORS =
            OperatorInfo.all().stream().map(OperatorInfo::name).collect(Collectors.toSet());

    /** The last row's result counts: it comes from what the first row left behind, or from a batch. */
    private static final int COPIES = 2;

    private final SparkSession spark;

    ColumnForm(SparkSession spark) {
        this.spark = spark;
    }

    /** A case is one tiny job that mostly waits for the scheduler, so several run at once. */
    @Override
    public List<Outcome> run(List<Case> cases) {
        return cases.parallelStream()
                .map(call -> Outcome.of(() -> outputs(call)))
                .toList();
    }

    /** Returns the expression for an argument, and puts its data in the row. */
    Column argument(@Nullable Object value, OneRow row) {
        if (value instanceof Tensor tensor) {
            return struct(tensor, row);
        }
        if (value instanceof List<?> list) {
            Column[] items = list.stream().map(item -> argument(item, row)).toArray(Column[]::new);
            return list.stream().anyMatch(Tensor.class::isInstance) ? functions.struct(items) : functions.array(items);
        }
        return functions.lit(value);
    }

    /** Returns the output in a SQL value. */
    Object output(Object value, DataType type) {
        if (type instanceof ArrayType list) {
            return SqlValues.items(value).stream()
                    .map(item -> output(item, list.elementType()))
                    .toList();
        }
        return value instanceof Boolean ? value : SqlValues.tensor(value, type);
    }

    List<Object> outputs(Case call) {
        if (!OPERATORS.contains(call.operator())) {
            throw Kind.ARGUMENT.error("no operator is called '%s'", call.operator());
        }
        OneRow row = new OneRow();
        Column[] arguments =
                call.arguments().stream().map(value -> argument(value, row)).toArray(Column[]::new);
        Dataset<Row> query = row.toFrame(spark)
                .select(functions
                        .call_function("tensor_" + call.operator(), arguments)
                        .as("result"));
        Object result = query.collectAsList().get(COPIES - 1).get(0);
        DataType type = query.schema().apply(0).dataType();
        if (!(type instanceof StructType struct)
                || struct.getFieldIndex("shape").isDefined()) {
            return List.of(output(result, type));
        }
        return IntStream.range(0, struct.size())
                .mapToObj(field ->
                        output(((Row) result).get(field), struct.apply(field).dataType()))
                .toList();
    }

    /** The shape is a constant, because promotion depends on whether the rank is 0. */
    private static Column struct(Tensor tensor, OneRow row) {
        List<Column> fields = new ArrayList<>();
        DataType type = DataTypes.createArrayType(SqlValues.elementType(tensor.dtype()));
        fields.add(row.add(SqlValues.elements(tensor), type).as(tensor.dtype() == DType.UINT8 ? "udata" : "data"));
        fields.add(functions.lit(tensor.shape().toArray()).as("shape"));
        if (!tensor.names().isEmpty()) {
            fields.add(functions.lit(tensor.names().toArray(String[]::new)).as("names"));
        }
        return functions.struct(fields.toArray(Column[]::new));
    }

    /** The row of a query, in the making. */
    static final class OneRow {
        private final List<Object> values = new ArrayList<>();
        private StructType schema = new StructType();

        Column add(Object value, DataType type) {
            String name = "c" + values.size();
            values.add(value);
            schema = schema.add(name, type, false);
            return functions.col(name);
        }

        /** From a plain list of rows, Spark would compute the query on the driver. */
        private Dataset<Row> toFrame(SparkSession spark) {
            List<Row> rows = Collections.nCopies(COPIES, RowFactory.create(values.toArray()));
            return spark.createDataFrame(
                    JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(rows, 1), schema);
        }
    }
}
