package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The buffer that Spark holds for one group. */
public final class Group {
    @Nullable
    Accumulator accumulator;

    /** A state that was read from bytes. Most are only merged into another group, and need no accumulator. */
    List<Tensor> loaded = List.of();

    /** Whether a {@code try_} form has met bad data here. */
    boolean faulty;
}
