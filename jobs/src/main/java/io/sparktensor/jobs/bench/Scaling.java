package io.sparktensor.jobs.bench;

import java.util.Locale;

/** How a problem changes with the number of cores. */
enum Scaling {
    /** It stays the same. */
    STRONG,
    /** Each core keeps as many elements, up to the whole problem on the most cores. */
    WEAK;

    double share(int cores, int mostCores) {
        return this == STRONG ? 1 : (double) cores / mostCores;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
