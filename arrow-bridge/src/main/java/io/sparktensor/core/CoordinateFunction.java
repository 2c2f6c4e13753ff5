package io.sparktensor.core;

import java.io.Serializable;

/** Gives the element at some coordinates. It is called from several threads, and must not keep or change the array. */
@FunctionalInterface
public interface CoordinateFunction extends Serializable {
    /** Returns the element; a {@code Long} keeps all its 64 bits. */
    Number at(long[] coordinates);
}
