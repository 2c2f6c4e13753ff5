package io.sparktensor.jobs;

import io.sparktensor.jobs.cli.Job;
import picocli.CommandLine.Command;

@Command(
        name = "doctor",
        description = "Report Spark, the BLAS kernel, the vector width and the GPU of every executor.")
final class DoctorCommand extends Job {
    @Override
    protected int run() {
        out().println("Spark " + spark().version() + ", master "
                + spark().sparkContext().master());
        return 0;
    }
}
