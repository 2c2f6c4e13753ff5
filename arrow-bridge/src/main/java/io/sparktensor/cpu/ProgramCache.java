package io.sparktensor.cpu;

import io.sparktensor.program.Program;
import org.jspecify.annotations.Nullable;

/** The programs that one thread compiled last. Column functions run the same few program objects for every row. */
final class ProgramCache {
    private static final int CAPACITY = 64;

    private final VectorKernels vectors;
    private final @Nullable TileProgram[] entries = new TileProgram[CAPACITY];
    private int newest;

    ProgramCache(VectorKernels vectors) {
        this.vectors = vectors;
    }

    @SuppressWarnings("ReferenceEquality") // comparing instructions would cost more than a short row does
    TileProgram compiled(Program program, boolean wide) {
        for (int age = 0; age < CAPACITY; age++) {
            TileProgram entry = entries[(newest - age) & (CAPACITY - 1)];
            if (entry != null && entry.program == program && entry.wide == wide) {
                return entry;
            }
        }
        TileProgram compiled = TileCompiler.compile(program, wide, vectors);
        newest = (newest + 1) % CAPACITY;
        entries[newest] = compiled;
        return compiled;
    }
}
