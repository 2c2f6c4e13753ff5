package io.sparktensor.lapack;

/** Shows the tests of other modules what native memory this JVM's calls hold. */
public final class NativeScratch {
    private NativeScratch() {}

    public static long bytesInUse() {
        return Scratch.bytesInUse();
    }
}
