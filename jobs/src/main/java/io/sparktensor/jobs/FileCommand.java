package io.sparktensor.jobs;

import io.sparktensor.jobs.cli.Job;
import io.sparktensor.spark.TensorFile;
import java.util.List;
import picocli.CommandLine.Mixin;

/** A command that reads tensors from files. */
abstract class FileCommand extends Job {
    @Mixin
    InputOptions input = new InputOptions();

    final List<TensorFile> open(List<String> paths) {
        return withNotesShown(input.openAll(spark(), paths));
    }

    /** Tells the user of each row or column that was left out. */
    final List<TensorFile> withNotesShown(List<TensorFile> files) {
        files.stream()
                .flatMap(file -> file.notes().stream())
                .distinct()
                .forEach(note -> err().println("note: " + note));
        return files;
    }
}
