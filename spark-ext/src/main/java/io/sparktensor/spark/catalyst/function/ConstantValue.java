package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.Tensor;
import io.sparktensor.spark.catalyst.encoding.Encoding;

/** A tensor in the place of a SQL value, which it becomes only where something other than a tensor is wanted. */
public record ConstantValue(Tensor tensor, Encoding encoding) {
    public Object toSql() {
        return encoding.write(tensor);
    }
}
