/** Reads Parquet and Arrow IPC files with the libraries that Spark ships, and without starting Spark SQL. */
package io.sparktensor.spark.io.columnar;
