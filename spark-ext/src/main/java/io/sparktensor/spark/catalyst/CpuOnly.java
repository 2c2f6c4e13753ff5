package io.sparktensor.spark.catalyst;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.local.Backends;
import io.sparktensor.spark.catalyst.function.SqlErrors;
import io.sparktensor.spark.runtime.Settings;
import org.apache.spark.sql.internal.SQLConf;

/** Keeps column functions from running on the CPU unseen when the GPU was asked for. */
final class CpuOnly {
    private CpuOnly() {}

    static void require(String function) {
        try {
            if (Backends.resolve(SQLConf.get().getConfString(Settings.BACKEND, "auto"))
                    .equals("gpu")) {
                throw Kind.UNSUPPORTED.error(
                        "runs on the CPU only, but %s is gpu; set it to cpu or auto, or use a DistributedTensor",
                        Settings.BACKEND);
            }
        } catch (TensorException error) {
            throw SqlErrors.atAnalysis(error.at(function));
        }
    }
}
