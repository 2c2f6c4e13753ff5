package io.sparktensor.cpu;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over a tile. */
abstract class Step {
    final Tile out;
    final List<Tile> operands;

    Step(Tile out, List<Tile> operands) {
        this.out = out;
        this.operands = operands;
    }

    /** Produces the elements from a row-major position on. */
    abstract void run(long start, int count);

    /** A kernel: in its vector form, if it has one, for whole groups, and as its scalar twin for the rest. */
    static final class Compute extends Step {
        private final Kernel scalar;
        private final @Nullable Kernel vector;
        private final Tile a;
        private final Tile b;
        private final Tile c;

        Compute(Tile out, List<Tile> operands, Kernel scalar, @Nullable Kernel vector) {
            super(out, operands);
            this.scalar = scalar;
            this.vector = vector;
            a = operands.get(0);
            b = operands.get(Math.min(1, operands.size() - 1));
            c = operands.get(operands.size() - 1);
        }

        @Override
        void run(long start, int count) {
            int done = 0;
            if (vector != null && count >= Kernel.GROUP) {
                done = count & -Kernel.GROUP;
                vector.run(out, a, b, c, 0, done);
            }
            if (done < count) {
                scalar.run(out, a, b, c, done, count);
            }
        }
    }
}
