package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.TensorException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One thread's instance of a function. Generated code fills in the {@link #values} and calls {@link #evaluate}. */
public final class Evaluator {
    /** Spark's internal values of the current row, boxed. */
    public final @Nullable Object[] values;

    private final RowFunction.Body body;
    private final boolean lenient;

    private final boolean invariant;
    private @Nullable Object latest;

    /** Takes, for each value, whether it is the same in every row. */
    public Evaluator(RowFunction function, boolean[] constant) {
        this(function.newBody(constant), function.lenient(), constant);
    }

    Evaluator(RowFunction.Body body, boolean lenient, boolean[] constant) {
        this.values = new Object[constant.length];
        this.body = body;
        this.lenient = lenient;
        this.invariant = IntStream.range(0, constant.length).allMatch(index -> constant[index]);
    }

    public @Nullable Object evaluate() {
        if (!invariant) {
            return compute();
        }
        if (latest == null) {
            latest = compute();
        }
        return latest;
    }

    private @Nullable Object compute() {
        try {
            return body.apply(values);
        } catch (TensorException error) {
            if (lenient && SqlErrors.isFaultOfData(error)) {
                return null;
            }
            throw SqlErrors.atRunTime(error);
        }
    }
}
