package io.sparktensor.spark.catalyst;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import java.util.function.Supplier;

/** A tensor in a file, whose values are not read yet. */
public record StoredTensor(Shape shape, Supplier<Tensor> values) {}
