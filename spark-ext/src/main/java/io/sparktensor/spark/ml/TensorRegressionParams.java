package io.sparktensor.spark.ml;

import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.Params;

/** The parameters of {@link TensorRegression} and its model. */
public interface TensorRegressionParams extends Params {
    /** The column of arrays, tensors or MLlib vectors. */
    default Param<String> featuresCol() {
        return new Param<>(uid(), "featuresCol", "the column of arrays, tensors or MLlib vectors");
    }

    default String getFeaturesCol() {
        return getOrDefault(featuresCol());
    }

    /** The column of numbers to fit. */
    default Param<String> labelCol() {
        return new Param<>(uid(), "labelCol", "the column of numbers to fit");
    }

    default String getLabelCol() {
        return getOrDefault(labelCol());
    }

    /** The new column of fitted values. */
    default Param<String> predictionCol() {
        return new Param<>(uid(), "predictionCol", "the new column of fitted values");
    }

    default String getPredictionCol() {
        return getOrDefault(predictionCol());
    }

    /** The column of weights on the squared residuals; ones, if it is not set. */
    default Param<String> weightCol() {
        return new Param<>(
                uid(), "weightCol", "the column of weights on the squared residuals; ones, if it is not set");
    }

    default String getWeightCol() {
        return getOrDefault(weightCol());
    }

    /** Whether a constant is fitted too. */
    default BooleanParam fitIntercept() {
        return new BooleanParam(uid(), "fitIntercept", "whether a constant is fitted too");
    }

    default boolean getFitIntercept() {
        return (Boolean) getOrDefault(fitIntercept());
    }

    /** The penalty on the sum of squared coefficients, which leaves out the intercept. */
    default DoubleParam ridge() {
        return new DoubleParam(
                uid(),
                "ridge",
                "the penalty on the sum of squared coefficients, which leaves out the intercept",
                ParamValidators.inRange(0, Double.MAX_VALUE));
    }

    default double getRidge() {
        return (Double) getOrDefault(ridge());
    }
}
