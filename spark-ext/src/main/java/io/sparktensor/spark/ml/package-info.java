/**
 * Stages for Spark ML's pipelines, which save and load like its own. They fit by {@link io.sparktensor.spark.Linalg} and
 * transform by the column functions, so the session needs {@link io.sparktensor.spark.TensorExtensions}.
 */
@NullMarked
package io.sparktensor.spark.ml;

import org.jspecify.annotations.NullMarked;
