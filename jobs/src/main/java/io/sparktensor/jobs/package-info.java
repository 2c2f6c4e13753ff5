/** The {@code spark-tensor} command, one file per subcommand. It touches the library through its user API alone. */
package io.sparktensor.jobs;
