package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.TensorException;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.AnalysisException;
import scala.Option;
import scala.collection.immutable.Map;

/**
 * A user's error as one of Spark's own exceptions, with the original as its cause. PySpark and Spark Connect show those
 * as one line, and any other as a Java stack trace.
 */
public final class SqlErrors {
    /** The one condition that takes a free text. Clients need one, and look it up in their own copy of Spark. */
    private static final String CONDITION = "USER_RAISED_EXCEPTION";

    private SqlErrors() {}

    /** Tells whether a {@code try_} form gives null. What no data could make right was refused during analysis. */
    public static boolean isFaultOfData(TensorException error) {
        return switch (error.kind()) {
            case SHAPE, DIM, INDEX, ARGUMENT, ZERO_DIVISION, SINGULAR, NOT_POSITIVE_DEFINITE, NOT_CONVERGED -> true;
            case DTYPE, FILE, LIMIT, UNSUPPORTED -> false;
        };
    }

    public static RuntimeException atRunTime(TensorException error) {
        return new SparkRuntimeException(CONDITION, parameters(error), error, new QueryContext[0], "");
    }

    /** Never returns: it throws an {@link AnalysisException}, which is checked in Java alone. */
    public static RuntimeException atAnalysis(TensorException error) {
        return SqlErrors.<RuntimeException>unchecked(new AnalysisException(
                error.getMessage(),
                Option.empty(),
                Option.empty(),
                Option.apply(error),
                Option.apply(CONDITION),
                parameters(error),
                new QueryContext[0]));
    }

    /** Never returns: it throws an exception that was caught earlier, checked or not. */
    public static RuntimeException again(Exception exception) {
        return SqlErrors.<RuntimeException>unchecked(exception);
    }

    private static Map<String, String> parameters(TensorException error) {
        return new Map.Map1<>("errorMessage", error.getMessage());
    }

    @SuppressWarnings("unchecked")
    private static <T extends Exception> RuntimeException unchecked(Exception exception) throws T {
        throw (T) exception;
    }
}
