package io.sparktensor.spark.plan;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.spark.plan.Axis.Unkeyed;
import java.lang.reflect.Array;

/** A user's local tensor as a lazy plan holds it. */
final class Frozen {
    private Frozen() {}

    /** Returns a copy without names. What is repeated along an axis is copied once. */
    static Tensor copy(Tensor tensor) {
        Tensor distinct = tensor.withNames();
        for (int axis = 0; axis < tensor.shape().rank(); axis++) {
            if (Storage.stride(tensor, axis) == 0 && tensor.shape().size(axis) > 1) {
                distinct = Views.slice(distinct, axis, 0, 1, 1);
            }
        }
        return Views.expand(Storage.copy(distinct), tensor.shape());
    }

    /** Returns what the axes of such a copy stand for: a constant, such as an array of ones, has no order. */
    static Unkeyed axis(Tensor copy) {
        int length = Array.getLength(Storage.array(copy));
        for (int i = 1; i < length; i++) {
            if (!Storage.get(copy, i).equals(Storage.get(copy, 0))) {
                return Unkeyed.POSITIONAL;
            }
        }
        return Unkeyed.FREE;
    }
}
