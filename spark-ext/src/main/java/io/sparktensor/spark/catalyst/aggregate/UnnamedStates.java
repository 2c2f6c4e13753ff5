package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.catalyst.aggregate.Aggregation.Statistic;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The states of version 1, which do not name their aggregate. Their layout tells most aggregates apart. */
final class UnnamedStates {
    private UnnamedStates() {}

    /** Returns a state in today's layout, or nothing if this aggregate cannot have written it. */
    static Optional<List<Tensor>> upgraded(Aggregation aggregation, List<Tensor> state) {
        if (state.isEmpty()) {
            return Optional.of(state);
        }
        Statistic statistic = aggregation.statistic();
        if (!fits(statistic, aggregation.dtype(), state)) {
            return Optional.empty();
        }
        return Optional.of(statistic == Statistic.GRAM ? state.subList(0, 1) : state);
    }

    private static boolean fits(Statistic statistic, DType dtype, List<Tensor> state) {
        Shape first = state.get(0).shape();
        return switch (statistic) {
            case SUM, MEAN ->
                dtype.isFloating()
                        ? holds(state, DType.FLOAT64, DType.FLOAT64, DType.INT64)
                        : holds(state, DType.INT64);
            case MIN, MAX -> holds(state, Reduction.accumulator(dtype));
            case VAR -> isCentred(state) && state.get(2).shape().count() == first.count();
            case GRAM -> isCentred(state) && States.count(state.get(1)) == 0;
            case COV ->
                isCentred(state)
                        && first.rank() == 2
                        && first.size(0) == first.size(1)
                        && (state.get(2).shape().count() == first.size(0)
                                || Arrays.stream(state.get(0).toDoubleArray()).allMatch(sum -> sum == 0));
            case QR -> holds(state, DType.FLOAT64) && first.rank() == 2;
            case LSTSQ, REGRESSION -> holds(state, DType.FLOAT64, DType.INT64, DType.INT64, DType.INT64);
            case STACK -> state.size() % 2 == 0 && holds(state.subList(0, 2), DType.INT8, dtype);
            case TOPK -> state.size() % 2 == 0 && holds(state.subList(0, 2), dtype, DType.INT8);
        };
    }

    private static boolean isCentred(List<Tensor> state) {
        return holds(state, DType.FLOAT64, DType.INT64, DType.FLOAT64, DType.FLOAT64);
    }

    private static boolean holds(List<Tensor> state, DType... dtypes) {
        return state.stream().map(Tensor::dtype).toList().equals(List.of(dtypes));
    }
}
