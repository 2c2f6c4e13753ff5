/**
 * Rows that arrive in order, as from a table, and their keys: how they become the blocks of a grid, and how blocks
 * become rows again. It knows no file format.
 */
package io.sparktensor.spark.io.rows;
