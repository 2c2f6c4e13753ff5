/**
 * The engine that computes at once, in this JVM, and the choice of its back end. Internal. Touches {@code core},
 * {@code program}, {@code cpu} and {@code lapack}.
 */
package io.sparktensor.local;
