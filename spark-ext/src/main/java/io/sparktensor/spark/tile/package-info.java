/**
 * Runs the steps of an algorithm over a grid of tiles: where they lie, which jobs compute them, and their checkpoints.
 * It does not know which algorithm it runs.
 */
package io.sparktensor.spark.tile;
