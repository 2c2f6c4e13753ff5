package io.sparktensor.jobs;

import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.TensorWriter;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command whose results go to the folder of {@code --out}, or in short to the terminal. */
abstract class ResultCommand extends FileCommand {
    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write each result as DIR/NAME.npy, or in --format. Default: print it in short.")
    @Nullable
    String folder;

    @Mixin
    WriterOptions output = new WriterOptions();

    @Override
    protected void validate() {
        if (folder == null && output.format != null) {
            throw wrongCall("--format says how --out is written, and there is no --out");
        }
        if (folder != null && folder.isBlank()) {
            throw wrongCall("--out is empty");
        }
    }

    @Override
    protected final Optional<String> outputFolder() {
        return Optional.ofNullable(folder);
    }

    final boolean writes() {
        return folder != null;
    }

    /** Refuses outputs that are in the way, before the work that makes them. */
    final void checkOutputs(Collection<String> names, Collection<String> tableNames) {
        if (folder != null) {
            writer().checkAll(names, tableNames, folder);
        }
    }

    /** Writes all results or none, if there is a folder for them. */
    final void write(Map<String, DistributedTensor> results, Map<String, Dataset<Row>> tables, Summary summary) {
        if (folder != null) {
            summary.fact("wrote", String.join(", ", writer().writeAll(results, tables, folder)));
        }
    }

    private TensorWriter writer() {
        return output.writer(spark()).claimingFolder(input.opened());
    }
}
