package io.sparktensor.spark.io.source;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.block.Blocks;
import io.sparktensor.spark.io.files.ColumnChoice;
import io.sparktensor.spark.io.files.FileAccess;
import io.sparktensor.spark.io.files.Format;
import io.sparktensor.spark.io.rows.StackedRows;
import io.sparktensor.spark.io.table.FromColumn;
import io.sparktensor.spark.io.write.Output;
import io.sparktensor.spark.io.write.Target;
import io.sparktensor.spark.io.write.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;

/** Writes one column of a DataFrame as one tensor. */
final class Saving {
    private Saving() {}

    /** Rows are ordered by the option {@code key}, or else by the column {@code row}, or else as they come. */
    static void save(Dataset<Row> rows, SaveMode mode, SourceOptions options) {
        Target target = Target.of(new FileAccess(rows.sparkSession()), options.path(), mode == SaveMode.Overwrite);
        Format format = Format.forOutput(
                options.path(),
                options.format() == null
                                && Format.ofName(target.path().getName()).isEmpty()
                        ? Format.TENSOR
                        : options.format());
        if (mode != SaveMode.Overwrite && target.exists()) {
            if (mode == SaveMode.Ignore) {
                return;
            }
            throw Kind.FILE.error(
                    "%s: it exists%s; replace it with mode(\"overwrite\")",
                    target.label(), mode == SaveMode.Append ? ", and a tensor cannot be appended to" : "");
        }
        target.requireWritable();
        List<String> names = List.of(rows.columns());
        Optional<String> key = options.get("key");
        Optional<String> order =
                key.or(() -> names.stream().filter(FileRows.NUMBER::equals).findFirst());
        List<String> others = names.stream()
                .filter(name -> !name.equals(FileRows.NUMBER) && !name.equalsIgnoreCase(key.orElse(null)))
                .toList();
        if (options.get("column").isEmpty() && others.size() != 1) {
            throw Kind.ARGUMENT.error(
                    "%s: of the columns %s, name the one to write with the option 'column', or the key with 'key'",
                    target.label(), ColumnChoice.listed(names));
        }
        StackedRows tensor = FromColumn.read(
                rows,
                order.map(Saving::column).orElse(null),
                column(options.get("column").orElseGet(() -> others.get(0))),
                options.blockSizes());
        try {
            Blocks blocks = key.isPresent() ? tensor.blocks() : tensor.blocks().withKeys(Map.of());
            Transaction.write(Output.of(target, format, blocks, tensor.names(), List.of(), null));
        } finally {
            tensor.blocks().unpersist();
        }
    }

    private static Column column(String name) {
        return functions.col("`" + name.replace("`", "``") + "`");
    }
}
