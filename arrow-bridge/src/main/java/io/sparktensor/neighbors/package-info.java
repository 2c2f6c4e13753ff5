/** Distances and nearest neighbours among local rows. This package may use {@code linalg} and what lies below it. */
package io.sparktensor.neighbors;
