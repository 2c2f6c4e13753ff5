/**
 * The formulas of {@code eval}: Spark SQL's expression syntax with PyTorch's meaning. It uses Catalyst's parser and
 * expression classes, and the library's user API.
 */
package io.sparktensor.jobs.formula;
