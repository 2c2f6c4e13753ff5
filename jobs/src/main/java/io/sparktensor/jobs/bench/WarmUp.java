package io.sparktensor.jobs.bench;

/** The untimed runs of every system: at least one, and then until either limit is reached. */
record WarmUp(int runs, int seconds) {
    static final WarmUp USUAL = new WarmUp(10, 4);

    static WarmUp lasting(int seconds) {
        return new WarmUp(Integer.MAX_VALUE, seconds);
    }
}
