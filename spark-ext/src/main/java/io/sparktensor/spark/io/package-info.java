/**
 * Files in and out. This package finds the files behind a path and opens those whose windows can be read directly: npy,
 * safetensors and the partitioned store. Its subpackages hold the rest. Every path goes through Hadoop's
 * {@code FileSystem}.
 */
package io.sparktensor.spark.io;
