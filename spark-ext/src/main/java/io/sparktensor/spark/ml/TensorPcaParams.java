package io.sparktensor.spark.ml;

import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.Params;

/** The parameters of {@link TensorPca} and its model. */
public interface TensorPcaParams extends Params {
    /** The column of arrays, tensors or MLlib vectors. */
    default Param<String> inputCol() {
        return new Param<>(uid(), "inputCol", "the column of arrays, tensors or MLlib vectors");
    }

    default String getInputCol() {
        return getOrDefault(inputCol());
    }

    /** The new column of coordinates along the components. */
    default Param<String> outputCol() {
        return new Param<>(uid(), "outputCol", "the new column of coordinates along the components");
    }

    default String getOutputCol() {
        return getOrDefault(outputCol());
    }

    /** The number of components; all, if it is not set. */
    default IntParam k() {
        return new IntParam(uid(), "k", "the number of components; all, if it is not set", ParamValidators.gt(0));
    }

    default int getK() {
        return (Integer) getOrDefault(k());
    }

    /** Whether each coordinate is scaled to variance 1. */
    default BooleanParam whiten() {
        return new BooleanParam(uid(), "whiten", "whether each coordinate is scaled to variance 1");
    }

    default boolean getWhiten() {
        return (Boolean) getOrDefault(whiten());
    }
}
