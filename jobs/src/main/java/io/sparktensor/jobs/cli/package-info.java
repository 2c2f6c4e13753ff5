/**
 * What every subcommand shares: options, the Spark session, logging, progress, errors and the status file. It knows no
 * subcommand, and touches the library through its user API alone.
 */
package io.sparktensor.jobs.cli;
