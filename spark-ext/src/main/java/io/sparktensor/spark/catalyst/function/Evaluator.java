package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import org.jspecify.annotations.Nullable;

/** One thread's instance of a function. Generated code fills in the {@link #values} and calls {@link #evaluate}. */
public final class Evaluator {
    /** Spark's internal values of the current row, boxed. */
    public final @Nullable Object[] values;

    private final RowFunction.Body body;
    private final boolean lenient;

    public Evaluator(RowFunction function, boolean[] constant) {
        values = new Object[constant.length];
        body = function.newBody(constant);
        lenient = function.lenient();
    }

    public @Nullable Object evaluate() {
        try {
            return body.apply(values);
        } catch (TensorException error) {
            if (lenient && isFaultOfData(error.kind())) {
                return null;
            }
            throw SqlErrors.atRunTime(error);
        }
    }

    /** A dim or an option that no data could make right was refused during analysis. */
    private static boolean isFaultOfData(Kind kind) {
        return switch (kind) {
            case SHAPE, DIM, INDEX, ARGUMENT, ZERO_DIVISION, SINGULAR, NOT_POSITIVE_DEFINITE -> true;
            case DTYPE, FILE, LIMIT, UNSUPPORTED -> false;
        };
    }
}
