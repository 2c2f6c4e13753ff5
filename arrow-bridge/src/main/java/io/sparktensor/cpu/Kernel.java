package io.sparktensor.cpu;

/** One pass over tiles. */
@FunctionalInterface
public interface Kernel {
    /** Vector kernels work on whole groups of this many elements, so every tile has room up to the end of its last. */
    int GROUP = 16;

    /** Computes {@code count} elements of {@code out}; operands that a kernel does not take repeat another. */
    void run(Tile out, Tile a, Tile b, Tile c, int count);
}
