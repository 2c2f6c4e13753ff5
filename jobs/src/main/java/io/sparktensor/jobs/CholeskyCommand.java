package io.sparktensor.jobs;

import io.sparktensor.spark.Cholesky;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "cholesky", description = "Factor A = L L'.")
final class CholeskyCommand extends MatrixCommand {
    @Parameters(paramLabel = "A", description = "A symmetric positive definite matrix, or one triangle of it.")
    String matrix = "";

    @Mixin
    JitterOption jitter = new JitterOption();

    @Override
    List<String> paths() {
        return List.of(matrix);
    }

    @Override
    List<String> outputs() {
        return List.of("L");
    }

    @Override
    void compute(List<TensorFile> files) {
        Cholesky cholesky = Linalg.cholesky(matrix(files.get(0)), jitter.value);

        summary.magnitude("condition", cholesky.conditionEstimate()).fact("log det", cholesky.logDeterminant());
        shownResult("L", cholesky.l());
        checked("residual", cholesky::residual);
    }
}
