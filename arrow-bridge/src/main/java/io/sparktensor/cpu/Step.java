package io.sparktensor.cpu;

import java.util.List;

/** One pass over a tile. */
abstract class Step {
    final Tile out;
    final List<Tile> operands;

    Step(Tile out, List<Tile> operands) {
        this.out = out;
        this.operands = operands;
    }

    /** Produces the elements from a row-major position on. */
    abstract void run(int start, int count);

    /** A kernel on other tiles. */
    static final class Compute extends Step {
        private final Kernel kernel;
        private final Tile a;
        private final Tile b;
        private final Tile c;

        Compute(Tile out, List<Tile> operands, Kernel kernel) {
            super(out, operands);
            this.kernel = kernel;
            a = operands.get(0);
            b = operands.get(Math.min(1, operands.size() - 1));
            c = operands.get(operands.size() - 1);
        }

        @Override
        void run(int start, int count) {
            kernel.run(out, a, b, c, count);
        }
    }
}
