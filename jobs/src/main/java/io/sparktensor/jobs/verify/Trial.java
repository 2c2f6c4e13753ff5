package io.sparktensor.jobs.verify;

import io.sparktensor.core.Tensor;
import java.util.Arrays;
import java.util.List;

/** A case with the tensors that it gave, whose number, dtypes and shapes are already known to be right. */
record Trial(Case call, List<Tensor> wanted, List<Tensor> got) {
    /** A result breaks a rule; the message says how. */
    static final class Mismatch extends RuntimeException {
        private static final long serialVersionUID = 1;

        Mismatch(String reason) {
            super(reason);
        }
    }

    static void require(boolean holds, String reason) {
        if (!holds) {
            throw new Mismatch(reason);
        }
    }

    /** NaN breaks every bound. */
    static void requireSmall(String what, double size, double bound) {
        require(Math.abs(size) <= bound, what + " is off by " + size + ", allowed " + bound);
    }

    static void requireEqual(String what, Tensor got, Tensor wanted) {
        if (wanted.dtype().isFloating()) {
            requireClose(what, got.toDoubleArray(), wanted.toDoubleArray(), 0, 0);
            return;
        }
        long[] actual = got.toLongArray();
        long[] expected = wanted.toLongArray();
        int at = Arrays.mismatch(actual, expected);
        if (at >= 0) {
            throw new Mismatch(what + ": element " + at + " is " + actual[at] + ", expected " + expected[at]);
        }
    }

    void requireClose(String what, double[] actual, double[] expected) {
        requireClose(what, actual, expected, call.relativeTolerance(), call.absoluteTolerance());
    }

    void requireClose(String what, int output) {
        if (wanted.get(output).dtype().isFloating()) {
            requireClose(
                    what, got.get(output).toDoubleArray(), wanted.get(output).toDoubleArray());
        } else {
            requireEqual(what, got.get(output), wanted.get(output));
        }
    }

    private static void requireClose(String what, double[] got, double[] wanted, double relative, double absolute) {
        for (int i = 0; i < wanted.length; i++) {
            boolean near = Double.isFinite(wanted[i])
                    && Math.abs(got[i] - wanted[i]) <= absolute + relative * Math.abs(wanted[i]);
            if (!near && Double.compare(got[i], wanted[i]) != 0) {
                throw new Mismatch(what + ": element " + i + " is " + got[i] + ", expected " + wanted[i]);
            }
        }
    }
}
