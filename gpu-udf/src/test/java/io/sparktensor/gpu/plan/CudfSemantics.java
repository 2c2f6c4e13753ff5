package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.cpu.math.Arithmetic;
import io.sparktensor.gpu.plan.ColumnCall.Operation;
import java.util.List;
import java.util.stream.LongStream;

/** What cuDF's sources say that each call does. Whatever they leave undefined is an error here, or a wrong value. */
final class CudfSemantics {
    private CudfSemantics() {}

    static Tensor run(ColumnCall call, List<Tensor> operands) {
        Operation operation = call.operation();
        if (operation == Operation.CONSTANT) {
            return Tensor.scalar(call.dtype(), call.value());
        }
        Tensor first = operands.get(0);
        Tensor last = operands.get(operands.size() - 1);
        int rows =
                switch (operation) {
                    case FILL, SEQUENCE -> {
                        require(first.shape().rank() == 0 && last.shape().rank() == 0, "only scalars");
                        yield call.rows();
                    }
                    case GATHER -> last.shape().intSize(0);
                    case SEGMENT_SUM, SEGMENT_PRODUCT, SEGMENT_MAX, SEGMENT_MIN ->
                        last.shape().intSize(0) - 1;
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
                        case SEGMENT_SUM, SEGMENT_PRODUCT, SEGMENT_MAX, SEGMENT_MIN ->
                            LongStream.range(
                                            last.get(row).asLong(),
                                            last.get(row + 1).asLong())
                                    .mapToObj(first::get)
                                    .reduce((x, y) -> apply(operation, x, y))
                                    .orElseThrow();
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
