/** Text files: tables as people save them, and Matrix Market. Each is scanned once for its size and faults, then read. */
package io.sparktensor.spark.io.text;
