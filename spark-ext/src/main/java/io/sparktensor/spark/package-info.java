/**
 * The user API for Spark. {@link io.sparktensor.spark.Tensors} makes a {@link io.sparktensor.spark.DistributedTensor},
 * which has the operators of a local tensor. The classes here only forward to the packages below this one, which are
 * internal.
 */
package io.sparktensor.spark;
