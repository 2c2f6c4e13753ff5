/**
 * The lazy plan behind a distributed tensor. A {@link io.sparktensor.spark.plan.Plan} knows its dtype, shape, grid and
 * what each {@link io.sparktensor.spark.plan.Axis} stands for; {@link io.sparktensor.spark.plan.PlanEngine} makes plans
 * from primitives, and the planner makes RDDs of those that an action needs. Nothing here knows which operator made a
 * plan. Touches {@code core}, {@code program}, {@code spark.distributed}, {@code spark.block} and {@code spark.runtime}.
 */
package io.sparktensor.spark.plan;
