package io.sparktensor.jobs.bench;

import io.sparktensor.core.Tensor;
import org.apache.commons.math3.util.MathArrays;

/** The measure of a result's error. Factors are multiplied with a few random vectors, which needs no full product. */
final class Errors {
    static final int PROBE_COLUMNS = 4;

    private Errors() {}

    /** Returns the 2-norm of the difference over that of {@code want}, in plain Java: it judges the library. */
    static double distance(Tensor got, Tensor want) {
        double[] actual = got.toDoubleArray();
        double[] expected = want.toDoubleArray();
        return MathArrays.distance(actual, expected) / MathArrays.safeNorm(expected);
    }
}
