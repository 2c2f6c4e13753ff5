package io.sparktensor.gpu.plan;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;

/**
 * One call of cuDF, with cuDF's semantics rather than PyTorch's.
 *
 * @param dtype of the result
 * @param rows of the result, for the operations that make a column from scalars
 * @param value of a constant
 */
public record ColumnCall(Operation operation, DType dtype, int rows, Scalar value) {
    /** Unary and binary operations have the names of cuDF's {@code UnaryOp} and {@code BinaryOp}. */
    public enum Operation {
        CONSTANT,
        /** Repeats a scalar. */
        FILL,
        /** Counts from a scalar in steps of another. */
        SEQUENCE,
        CAST,
        IF_ELSE,
        /** The values, and the positions to pick, which are in range. */
        GATHER,

        /** The values, and a bool mask; what stays keeps its order. */
        FILTER,

        // The int32 positions of the rows, as the operands order them. NaN is above every number; ties are in any
        // order.
        SORT_ORDER,
        SORT_ORDER_SECOND_DESCENDING,
        /** For each row of the second half of the operands, how many rows of the sorted first half are not above it. */
        UPPER_BOUND,
        /** The values, the int32 offsets of segments, and the scalar that stands for the sum of an empty one. */
        SEGMENT_SUM_OR,

        // The values, and the int32 offsets of segments that are not empty.
        SEGMENT_SUM,
        SEGMENT_PRODUCT,
        SEGMENT_MAX,
        SEGMENT_MIN,

        ABS,
        SQRT,
        EXP,
        LOG,
        SIN,
        COS,
        TAN,
        ARCSIN,
        ARCCOS,
        ARCTAN,
        SINH,
        COSH,
        TANH,
        FLOOR,
        CEIL,
        RINT,

        ADD,
        SUB,
        MUL,
        DIV,
        MOD,
        POW,
        INT_POW,
        ATAN2,
        BITWISE_AND,
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_EQUAL,
        LOGICAL_AND,
        LOGICAL_OR
    }

    static ColumnCall of(Operation operation, DType dtype) {
        return new ColumnCall(operation, dtype, 0, Scalar.of(0));
    }
}
