package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.Indexing;
import io.sparktensor.cpu.math.Arithmetic;
import io.sparktensor.gpu.plan.ColumnCall.Operation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What cuDF's sources say that each call does. Whatever they leave undefined is an error here, or a wrong value. */
final class CudfSemantics {
    private CudfSemantics() {}

    static Tensor run(ColumnCall call, List<Tensor> operands) {
        Operation operation = call.operation();
        if (operation == Operation.CONSTANT) {
            return Tensor.scalar(call.dtype(), call.value());
        }
        return switch (operation) {
            case FILTER -> filter(operands.get(0), operands.get(1));
            case SORT_ORDER, SORT_ORDER_SECOND_DESCENDING -> sortOrder(operands, operation != Operation.SORT_ORDER);
            case UPPER_BOUND ->
                upperBound(
                        operands.subList(0, operands.size() / 2),
                        operands.subList(operands.size() / 2, operands.size()));
            default -> rowByRow(call, operands);
        };
    }

    private static Tensor filter(Tensor values, Tensor mask) {
        require(mask.dtype() == DType.BOOL && mask.shape().equals(values.shape()), "a bool for each row");
        return Indexing.compact(values, mask);
    }

    /** Ties come out in reverse, as they may. */
    private static Tensor sortOrder(List<Tensor> keys, boolean secondDescending) {
        int rows = keys.get(0).shape().intSize(0);
        return Tensor.of(IntStream.range(0, rows)
                .mapToObj(row -> rows - 1 - row)
                .sorted((x, y) -> compare(keys, x, keys, y, secondDescending))
                .mapToInt(Integer::intValue)
                .toArray());
    }

    private static Tensor upperBound(List<Tensor> sorted, List<Tensor> sought) {
        int rows = sorted.get(0).shape().intSize(0);
        require(rows > 0 && sought.get(0).shape().intSize(0) > 0, "tables that are not empty");
        return Tensor.of(IntStream.range(0, sought.get(0).shape().intSize(0))
                .map(row -> {
                    int low = 0;
                    for (int high = rows; low < high; ) {
                        int middle = (low + high) >>> 1;
                        if (compare(sorted, middle, sought, row, false) <= 0) {
                            low = middle + 1;
                        } else {
                            high = middle;
                        }
                    }
                    return low;
                })
                .toArray());
    }

    private static int compare(List<Tensor> left, int x, List<Tensor> right, int y, boolean secondDescending) {
        int order = 0;
        for (int key = 0; key < left.size() && order == 0; key++) {
            require(left.get(key).dtype() == right.get(key).dtype(), "keys of one dtype");
            Scalar first = left.get(key).get(x);
            Scalar second = right.get(key).get(y);
            order = first.dtype().isFloating()
                    ? Double.compare(first.asDouble() + 0.0, second.asDouble() + 0.0)
                    : Long.compare(first.asLong(), second.asLong());
            order *= key == 1 && secondDescending ? -1 : 1;
        }
        return order;
    }

    private static Scalar segment(Operation operation, List<Tensor> operands, int row) {
        Tensor offsets = operands.get(1);
        require(offsets.dtype() == DType.INT32, "int32 offsets");
        boolean filled = operation == Operation.SEGMENT_SUM_OR;
        return LongStream.range(offsets.get(row).asLong(), offsets.get(row + 1).asLong())
                .mapToObj(operands.get(0)::get)
                .reduce((x, y) -> apply(filled ? Operation.SEGMENT_SUM : operation, x, y))
                .map(sum -> filled ? apply(Operation.SEGMENT_SUM, sum, Scalar.of(0)) : sum)
                .orElseGet(() -> {
                    require(
                            filled && operands.get(2).dtype() == operands.get(0).dtype(),
                            "a value for an empty segment");
                    return operands.get(2).get();
                });
    }

    private static Tensor rowByRow(ColumnCall call, List<Tensor> operands) {
        Operation operation = call.operation();
        Tensor first = operands.get(0);
        Tensor last = operands.get(operands.size() - 1);
        int rows =
                switch (operation) {
                    case FILL, SEQUENCE -> {
                        require(first.shape().rank() == 0 && last.shape().rank() == 0, "only scalars");
                        yield call.rows();
                    }
                    case GATHER -> last.shape().intSize(0);
                    case SEGMENT_SUM, SEGMENT_PRODUCT, SEGMENT_MAX, SEGMENT_MIN, SEGMENT_SUM_OR ->
                        operands.get(1).shape().intSize(0) - 1;
                    case IF_ELSE -> {
                        require(
                                first.dtype() == DType.BOOL && operands.get(1).dtype() == last.dtype(),
                                "a bool, and one dtype");
                        yield first.shape().intSize(0);
                    }
                    default -> {
                        require(first.dtype() == last.dtype(), "one dtype");
                        yield first.shape().broadcast(last.shape()).intSize(0);
                    }
                };
        Tensor result = Tensor.zeros(call.dtype(), rows);
        for (int row = 0; row < rows; row++) {
            Storage.set(
                    result,
                    row,
                    switch (operation) {
                        case FILL -> first.get();
                        case SEQUENCE ->
                            Scalar.of(first.get().asLong() + row * last.get().asLong());
                        case CAST -> cast(first.get(row), call.dtype());
                        case IF_ELSE -> at(first.get(row).asBoolean() ? operands.get(1) : last, row);
                        case GATHER -> first.get(last.get(row).asLong());
                        case SEGMENT_SUM, SEGMENT_PRODUCT, SEGMENT_MAX, SEGMENT_MIN, SEGMENT_SUM_OR ->
                            segment(operation, operands, row);
                        default -> apply(operation, at(first, row), at(last, row));
                    });
        }
        return result;
    }

    private static Scalar at(Tensor operand, int row) {
        return operand.shape().rank() == 0 ? operand.get() : operand.get(row);
    }

    /** CUDA saturates a float that is too large for an int64. */
    private static Scalar cast(Scalar value, DType dtype) {
        require(
                !value.dtype().isFloating()
                        || !dtype.isInteger()
                        || (dtype == DType.INT64 && !Double.isNaN(value.asDouble())),
                "a defined cast");
        return value;
    }

    private static Scalar apply(Operation operation, Scalar x, Scalar y) {
        return x.dtype().isFloating()
                ? Scalar.of(onFloats(operation, x.asDouble(), y.asDouble()))
                : Scalar.of(onIntegers(operation, x.asLong(), y.asLong()));
    }

    private static long onIntegers(Operation operation, long x, long y) {
        boolean dividing = operation == Operation.DIV || operation == Operation.MOD;
        require(!dividing || (y != 0 && !(x == Long.MIN_VALUE && y == -1)), "a defined division");
        return switch (operation) {
            case ABS -> Math.abs(x);
            case ADD, SEGMENT_SUM -> x + y;
            case SUB -> x - y;
            case MUL, SEGMENT_PRODUCT -> x * y;
            case DIV -> x / y;
            case MOD -> x % y;
            case BITWISE_AND -> x & y;
            case INT_POW -> y < 0 ? 0 : Arithmetic.integerPower(x, y);
            case SEGMENT_MAX -> Math.max(x, y);
            case SEGMENT_MIN -> Math.min(x, y);
            case LOGICAL_AND -> x != 0 && y != 0 ? 1 : 0;
            case LOGICAL_OR -> x != 0 || y != 0 ? 1 : 0;
            case EQUAL, NOT_EQUAL, LESS, LESS_EQUAL -> (long) onFloats(operation, Long.compare(x, y), 0);
            default -> throw new AssertionError(operation + " of integers");
        };
    }

    private static double onFloats(Operation operation, double x, double y) {
        return switch (operation) {
            case ABS -> Math.abs(x);
            case SQRT -> Math.sqrt(x);
            case EXP -> Math.exp(x);
            case LOG -> Math.log(x);
            case SIN -> Math.sin(x);
            case COS -> Math.cos(x);
            case TAN -> Math.tan(x);
            case ARCSIN -> Math.asin(x);
            case ARCCOS -> Math.acos(x);
            case ARCTAN -> Math.atan(x);
            case SINH -> Math.sinh(x);
            case COSH -> Math.cosh(x);
            case TANH -> Math.tanh(x);
            case FLOOR -> Math.floor(x);
            case CEIL -> Math.ceil(x);
            case RINT -> Math.rint(x);
            case ADD, SEGMENT_SUM -> x + y;
            case SUB -> x - y;
            case MUL, SEGMENT_PRODUCT -> x * y;
            case DIV -> x / y;
            case MOD -> x % y;
            case POW -> Arithmetic.power(x, y);
            case ATAN2 -> Math.atan2(x, y);
            case SEGMENT_MAX -> x > y ? x : y;
            case SEGMENT_MIN -> x < y ? x : y;
            case EQUAL -> x == y ? 1 : 0;
            case NOT_EQUAL -> x != y ? 1 : 0;
            case LESS -> x < y ? 1 : 0;
            case LESS_EQUAL -> x <= y ? 1 : 0;
            default -> throw new AssertionError(operation + " of floats");
        };
    }

    private static void require(boolean condition, String need) {
        if (!condition) {
            throw new AssertionError("cuDF needs " + need);
        }
    }
}
