package io.sparktensor.jobs;

import io.sparktensor.jobs.cli.BlockOption;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.SymmetricEigen;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "symeig", description = "Find the eigenvalues w, ascending, and eigenvectors V of a symmetric matrix.")
final class SymeigCommand extends MatrixCommand {
    @Parameters(paramLabel = "A", description = "A symmetric matrix, or one triangle of it.")
    String matrix = "";

    @Option(
            names = "--k",
            paramLabel = "K",
            converter = BlockOption.Positive.class,
            description = "Only the K largest eigenvalues.")
    @Nullable
    Integer k;

    @Override
    List<String> paths() {
        return List.of(matrix);
    }

    @Override
    List<String> outputs() {
        return List.of("w", "V");
    }

    @Override
    void compute(List<TensorFile> files) {
        DistributedTensor a = matrix(files.get(0));
        SymmetricEigen eigen = k == null ? Linalg.symeig(a) : Linalg.symeig(a, k);

        if (eigen.values().shape().size(0) == a.shape().size(0)) {
            rank(eigen.rank(), eigen.conditionEstimate());
        } else {
            summary.fact("rank", "at least " + eigen.rank());
        }

        result("w", eigen::values);
        result("V", eigen::vectors);
        summary.text(Preview.titled("w", eigen.values()));
        checked("residual", eigen::residual);
        checked("orthogonality loss", eigen::orthogonalityLoss);
    }
}
