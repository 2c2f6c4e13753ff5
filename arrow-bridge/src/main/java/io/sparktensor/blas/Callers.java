package io.sparktensor.blas;

import java.util.concurrent.Semaphore;

/** Bounds the threads inside the heavy routines: OpenBLAS ends the process when its table of buffers runs out. */
final class Callers {
    private static final Semaphore TURNS = new Semaphore(64);

    private Callers() {}

    static void enter() {
        TURNS.acquireUninterruptibly();
    }

    static void leave() {
        TURNS.release();
    }
}
