package io.sparktensor.jobs;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Solution;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "solve", description = "Solve the square system A X = B, by LU with pivoting.")
final class SolveCommand extends MatrixCommand {
    @Parameters(index = "0", paramLabel = "A", description = "A square matrix.")
    String matrix = "";

    @Parameters(index = "1", paramLabel = "B", description = "A vector or matrix with the rows of A.")
    String sides = "";

    @Option(names = "--spd", description = "A is symmetric positive definite: use Cholesky, which takes half the work.")
    boolean positiveDefinite;

    @Option(
            names = "--no-check-condition",
            description = "Give the raw result even if A is singular to working precision.")
    boolean raw;

    @Mixin
    JitterOption jitter = new JitterOption();

    @Override
    protected void validate() {
        super.validate();
        if (jitter.value != 0 && !positiveDefinite) {
            throw wrongCall("--jitter needs --spd");
        }
    }

    @Override
    List<String> paths() {
        return List.of(matrix, sides);
    }

    @Override
    List<String> outputs() {
        return List.of("X");
    }

    @Override
    void compute(List<TensorFile> files) {
        DistributedTensor a = matrix(files.get(0));
        DistributedTensor b = files.get(1).tensor();
        requireSquare(a.shape());
        Solution solution = Linalg.solve(
                a,
                b,
                Solution.Options.defaults()
                        .positiveDefinite(positiveDefinite)
                        .jitter(jitter.value)
                        .checkCondition(!raw));
        summary.magnitude("condition", solution.conditionEstimate());
        shownResult("X", solution.x());
        checked("residual", solution::residual);
    }

    private static void requireSquare(Shape a) {
        if (a.rank() != 2 || a.size(0) != a.size(1)) {
            throw new TensorException(Kind.SHAPE, "A must be square, not of shape " + a + "; lstsq takes any shape");
        }
    }
}
