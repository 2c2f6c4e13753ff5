package io.sparktensor.cpu;

/** One primitive in one lane. */
@FunctionalInterface
public interface Kernel {
    /** Vector kernels are given whole groups of this many elements; their scalar twins do the rest. */
    int GROUP = 16;

    /** Computes positions {@code from} up to {@code to} of {@code out}, which overlaps no operand. */
    void run(Tile out, Tile a, Tile b, Tile c, int from, int to);
}
