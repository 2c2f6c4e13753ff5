package io.sparktensor.spark.catalyst.encoding;

import io.sparktensor.core.DType;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;

/** MLlib's dense and sparse vectors, read from the struct that stores them so that no object is made for a row. */
public record VectorEncoding() implements Encoding {
    private static final Set<String> CLASSES =
            Set.of("org.apache.spark.ml.linalg.Vector", "org.apache.spark.mllib.linalg.Vector");
    private static final ArrayEncoding DENSE = ArrayEncoding.standard(DType.FLOAT64, 1);

    // The fields of the struct.
    private static final int IS_DENSE = 0;
    private static final int SIZE = 1;
    private static final int INDICES = 2;
    private static final int VALUES = 3;

    static Optional<Encoding> of(DataType type) {
        return type instanceof UserDefinedType<?> defined
                        && CLASSES.contains(defined.userClass().getName())
                ? Optional.of(new VectorEncoding())
                : Optional.empty();
    }

    @Override
    public DType dtype() {
        return DType.FLOAT64;
    }

    @Override
    public int rank() {
        return 1;
    }

    @Override
    public Tensor read(Object value, ReadBuffer buffer) {
        InternalRow vector = (InternalRow) value;
        ArrayData values = vector.getArray(VALUES);
        if (vector.getByte(IS_DENSE) == 1) {
            return DENSE.read(values, buffer);
        }
        Tensor tensor = buffer.sized(DType.FLOAT64, vector.getInt(SIZE));
        double[] elements = (double[]) Storage.array(tensor);
        Arrays.fill(elements, 0);
        ArrayData indices = vector.getArray(INDICES);
        for (int i = 0; i < indices.numElements(); i++) {
            int index = indices.getInt(i);
            if (index < 0 || index >= elements.length) {
                throw Kind.INDEX.error(
                        "index %d is out of range for a sparse vector of size %d", index, elements.length);
            }
            elements[index] = values.getDouble(i);
        }
        return tensor;
    }

    @Override
    public DataType writtenType() {
        return SQLDataTypes.VectorType();
    }

    @Override
    public Object write(Tensor tensor) {
        if (tensor.shape().rank() != 1) {
            throw Kind.SHAPE.error("an MLlib vector has one dimension, unlike shape %s", tensor.shape());
        }
        Object[] fields = new Object[VALUES + 1];
        fields[IS_DENSE] = (byte) 1;
        fields[VALUES] = UnsafeArrayData.fromPrimitiveArray(tensor.toDoubleArray());
        return new GenericInternalRow(fields);
    }
}
