package io.sparktensor.jobs;

import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Lu;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "lu", description = "Factor A[perm] = L U, with partial pivoting.")
final class LuCommand extends MatrixCommand {
    @Parameters(paramLabel = "A", description = "A matrix of any shape.")
    String matrix = "";

    @Override
    List<String> paths() {
        return List.of(matrix);
    }

    @Override
    List<String> outputs() {
        return List.of("perm", "L", "U");
    }

    @Override
    void compute(List<TensorFile> files) {
        DistributedTensor a = matrix(files.get(0));
        Lu lu = Linalg.lu(a);
        if (lu.firstZeroPivot() > 0) {
            warn("pivot " + lu.firstZeroPivot() + " is zero, so U is singular");
        }
        if (a.shape().size(0) == a.shape().size(1)) {
            summary.magnitude("condition", lu.conditionEstimate())
                    .fact("log |det|", lu.logAbsDeterminant())
                    .fact("sign of det", (int) lu.determinantSign());
        }
        shownResult("perm", lu.permutation());
        shownResult("L", lu.l());
        shownResult("U", lu.u());
        checked("residual", lu::residual);
    }
}
