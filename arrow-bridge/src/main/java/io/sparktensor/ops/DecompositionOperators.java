package io.sparktensor.ops;

/** QR, least squares, singular values and eigenvalues. */
final class DecompositionOperators {
    private DecompositionOperators() {}

    static void declare(Family family) {}
}
