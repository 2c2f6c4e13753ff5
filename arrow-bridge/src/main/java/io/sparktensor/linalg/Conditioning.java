package io.sparktensor.linalg;

import io.sparktensor.core.DType;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user of a solve whose result may have no correct digit. */
public final class Conditioning {
    private static final Logger LOG = LoggerFactory.getLogger(Conditioning.class);

    /** A column of a million such matrices must not fill the log. */
    private static final AtomicInteger WARNINGS_LEFT = new AtomicInteger(20);

    private Conditioning() {}

    /** Tells whether a condition number reaches the reciprocal of LAPACK's epsilon, as its expert drivers do. */
    public static boolean isSingularToWorkingPrecision(DType dtype, double condition) {
        return !(condition < 2 / Precision.ulp(dtype));
    }

    public static void warnIfSingular(DType dtype, double condition) {
        if (isSingularToWorkingPrecision(dtype, condition)
                && WARNINGS_LEFT.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            LOG.warn(
                    "The matrix is singular to {} precision (condition about {}): the solution may have no correct digit.",
                    dtype,
                    String.format(Locale.ROOT, "%.1e", condition));
        }
    }
}
