/** Files through Hadoop's {@code FileSystem}, on the driver and in tasks, and what a user may ask of a read. */
package io.sparktensor.spark.io.files;
