package io.sparktensor.jobs;

import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "qr", description = "Factor A = Q R, with no negative value on R's diagonal.")
final class QrCommand extends MatrixCommand {
    enum Mode {
        REDUCED,
        R
    }

    @Parameters(paramLabel = "A", description = "A matrix of any shape.")
    String matrix = "";

    @Option(names = "--mode", paramLabel = "reduced|r", description = "Write Q and R, or R alone. Default: reduced.")
    Mode mode = Mode.REDUCED;

    @Override
    List<String> paths() {
        return List.of(matrix);
    }

    @Override
    List<String> outputs() {
        return mode == Mode.R ? List.of("R") : List.of("Q", "R");
    }

    @Override
    void compute(List<TensorFile> files) {
        Qr qr = Linalg.qr(matrix(files.get(0)));
        rank(qr.rank(), qr.conditionEstimate());
        if (mode == Mode.REDUCED) {
            result("Q", qr::q);
        }
        shownResult("R", qr.r());
        checked("residual", qr::residual);
        checked("orthogonality loss", qr::orthogonalityLoss);
    }
}
