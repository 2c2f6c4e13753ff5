/** The data source {@code tensor} of Spark SQL: the files of {@code spark.io} as a DataFrame, and back. */
package io.sparktensor.spark.io.source;
