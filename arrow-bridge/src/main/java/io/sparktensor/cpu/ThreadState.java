package io.sparktensor.cpu;

import io.sparktensor.program.Program;
import io.sparktensor.program.Reduction;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one thread keeps between calls. Column functions run the same few program objects for every row. */
final class ThreadState {
    static final int CACHED_PROGRAMS = 64;

    private final Kernels kernels;
    private final @Nullable TileProgram[] programs = new TileProgram[CACHED_PROGRAMS];
    private final Map<Reduction, Reducer> ofDoubles = new EnumMap<>(Reduction.class);
    private final Map<Reduction, Reducer> ofLongs = new EnumMap<>(Reduction.class);
    private final Map<Reduction, RowReducer> ofRows = new EnumMap<>(Reduction.class);
    private int newest;

    ThreadState(Kernels kernels) {
        this.kernels = kernels;
    }

    @SuppressWarnings("ReferenceEquality") // comparing instructions would cost more than a short row does
    TileProgram compiled(Program program, boolean wide) {
        for (int age = 0; age < CACHED_PROGRAMS; age++) {
            TileProgram entry = programs[(newest - age) & (CACHED_PROGRAMS - 1)];
            if (entry != null && entry.program == program && entry.wide == wide) {
                return entry;
            }
        }
        TileProgram compiled = TileCompiler.compile(program, wide, kernels);
        newest = (newest + 1) % CACHED_PROGRAMS;
        programs[newest] = compiled;
        return compiled;
    }

    Reducer reducer(Reduction reduction, Lane lane) {
        Map<Reduction, Reducer> reducers = lane == Lane.DOUBLE ? ofDoubles : ofLongs;
        return reducers.computeIfAbsent(reduction, unused -> new Reducer(reduction, lane, kernels));
    }

    RowReducer rowReducer(Reduction reduction) {
        return ofRows.computeIfAbsent(reduction, unused -> new RowReducer(reduction, kernels));
    }
}
