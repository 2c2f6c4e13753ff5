package io.sparktensor.core;

/** What makes two vectors near each other. */
public enum Metric {
    /** The distance {@code |x - y|}; smaller is nearer. */
    EUCLIDEAN,

    /** One less the cosine of the angle, from 0 to 2; smaller is nearer. A vector of zeros is at 1 from any other. */
    COSINE,

    /** The inner product {@code x'y}; larger is nearer. */
    DOT
}
