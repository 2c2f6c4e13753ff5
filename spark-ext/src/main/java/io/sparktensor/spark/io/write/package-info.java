/**
 * Writes tensors so that a path holds the old output or the whole new one. Tasks write under names of their own in a
 * hidden folder, and one rename, or one manifest, publishes the result.
 */
package io.sparktensor.spark.io.write;
