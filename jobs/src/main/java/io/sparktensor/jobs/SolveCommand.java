package io.sparktensor.jobs;

import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.Cholesky;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Lu;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import java.util.function.DoubleSupplier;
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
        requireSystem(a.shape(), b.shape());
        if (positiveDefinite) {
            Cholesky cholesky = Linalg.cholesky(a, jitter.value);

            DistributedTensor x = cholesky.solve(b);
            report(x, cholesky.conditionEstimate(), () -> cholesky.residual(x, b));
        } else {
            Lu lu = Linalg.lu(a);
            DistributedTensor x = lu.solve(b);
            report(x, lu.conditionEstimate(), () -> lu.residual(x, b));
        }
    }

    /** The solvers would say so too, but only after the factorization. */
    private static void requireSystem(Shape a, Shape b) {
        if (a.rank() != 2 || a.size(0) != a.size(1)) {
            throw new TensorException(Kind.SHAPE, "A must be square, not of shape " + a + "; lstsq takes any shape");
        }
        if (b.rank() < 1 || b.rank() > 2 || b.size(0) != a.size(0)) {
            throw new TensorException(
                    Kind.SHAPE, "B of shape " + b + " must be a vector or matrix with the rows of A of shape " + a);
        }
    }

    private void report(DistributedTensor x, double condition, DoubleSupplier residual) {
        summary.magnitude("condition", condition);
        shownResult("X", x);
        checked("residual", residual);
    }
}
