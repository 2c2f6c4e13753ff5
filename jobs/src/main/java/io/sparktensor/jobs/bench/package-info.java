/**
 * The {@code bench} command: the same workloads on this library, through its user API, and on its peers. MLlib is
 * used here as a peer only.
 */
package io.sparktensor.jobs.bench;
