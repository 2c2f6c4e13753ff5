package io.sparktensor.spark.catalyst.aggregate;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.linalg.Precision;
import io.sparktensor.ops.TensorType;
import io.sparktensor.program.Reduction;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import io.sparktensor.spark.catalyst.function.Argument;
import io.sparktensor.spark.catalyst.function.Input;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;

/**
 * A call of an aggregate, with the types that analysis fixed.
 *
 * @param constants the values of the options that are the same for all rows, by name
 */
public record Aggregation(Statistic statistic, List<Argument> arguments, Map<String, Scalar> constants)
        implements Serializable {

    /** The aggregates. */
    public enum Statistic {
        SUM,
        MEAN,
        VAR,
        MIN,
        MAX,
        GRAM,
        COV,
        QR,
        LSTSQ,
        STACK,
        TOPK;

        public String function() {
            return "tensor_" + name().toLowerCase(Locale.ROOT) + "_agg";
        }
    }

    public DataType dataType() {
        return statistic == Statistic.TOPK ? Leaders.resultType(result(), keyType()) : result().writtenType();
    }

    /** Returns the encoding of the tensors in the result. */
    public Encoding result() {
        List<Encoding> inputs = arguments.stream()
                .flatMap(argument -> argument.input().encodings().stream())
                .toList();
        return Encoding.ofResult(dtype(), rank(), inputs);
    }

    /** Returns the source of empty accumulators for one thread. */
    public Supplier<Accumulator> accumulators() {
        DType dtype = dtype();
        return switch (statistic) {
            case SUM -> () -> dtype.isFloating() ? new CompensatedSum(false) : new Fold(Reduction.SUM, dtype);
            case MEAN -> () -> new CompensatedSum(true);
            case VAR -> () -> new Variance(option("correction"));
            case MIN -> () -> new Fold(Reduction.MINIMUM, dtype);
            case MAX -> () -> new Fold(Reduction.MAXIMUM, dtype);
            case GRAM -> () -> new Gram(null);
            case COV -> () -> new Gram(option("correction"));
            case QR -> () -> new StreamedQr(dtype);
            case LSTSQ -> () -> new StreamedRegression(dtype, option("ridge"), option("intercept") != 0);
            case STACK -> {
                SortKeys keys = new SortKeys(keyType());
                yield () -> new Stack(keys);
            }
            case TOPK -> {
                SortKeys ids = new SortKeys(keyType());
                Encoding scores = result();
                yield () -> new Leaders(scores, ids, (long) option("k"), option("largest") != 0);
            }
        };
    }

    private DataType keyType() {
        return ((Input.SortKey) arguments.get(1).input()).type();
    }

    private DType dtype() {
        DType first = input(0).dtype();
        return switch (statistic) {
            case SUM -> first.isFloating() ? first : DType.INT64;
            case MIN, MAX, STACK, TOPK -> first;
            case MEAN, VAR, GRAM, COV, QR -> Precision.ofFactors(first);
            case LSTSQ -> input(1).isNumber() || input(1).dtype() == first ? Precision.ofFactors(first) : DType.FLOAT64;
        };
    }

    private int rank() {
        return switch (statistic) {
            case SUM, MEAN, VAR, MIN, MAX, TOPK -> input(0).rank();
            case GRAM, COV, QR -> 2;
            case LSTSQ -> oneMore(input(1).rank());
            case STACK -> oneMore(input(0).rank());
        };
    }

    private static int oneMore(int rank) {
        return rank == TensorType.UNKNOWN_RANK ? rank : rank + 1;
    }

    private Encoding input(int index) {
        return arguments.get(index).input().encodings().get(0);
    }

    private double option(String name) {
        return Objects.requireNonNull(constants.get(name)).asDouble();
    }
}
