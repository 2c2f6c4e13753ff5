/** The command {@code verify}: reads conformance cases, runs them in one form and judges them. Uses the user API alone. */
package io.sparktensor.jobs.verify;
