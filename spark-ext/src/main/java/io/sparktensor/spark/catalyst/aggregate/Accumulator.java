package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an aggregate knows of the rows that it has seen. Reading its state or result leaves it usable. */
interface Accumulator {
    /**
     * Takes a row's arguments, by position, and its positive weight. Its tensors are dense, and are overwritten after
     * the call.
     */
    void add(@Nullable Object[] arguments, double weight);

    /** Returns all that another accumulator needs, in tensors that may share storage with this one; none for no rows. */
    List<Tensor> state();

    /** Takes in the rows behind a state that is not empty. */
    void merge(List<Tensor> state);

    /** Returns the result as a tensor in a wide dtype or else as a SQL value, or null if there were no rows. */
    @Nullable
    Object result();
}
