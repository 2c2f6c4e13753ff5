package io.sparktensor.ops;

import org.jspecify.annotations.Nullable;

/**
 * One parameter of an operator.
 *
 * @param defaultValue already in the form that {@link Type} gives for it; null means "absent"
 * @param example a value for the documentation, with lists and tensors in brackets
 */
public record Parameter(
        String name, Type type, boolean required, @Nullable Object defaultValue, String example) {
    /** What a parameter takes. Wherever a tensor is taken, so is a number, which promotes as a Python scalar. */
    public enum Type {
        /** A tensor that takes part in promotion. */
        OPERAND("a tensor", "[[4.0, 1.0], [1.0, 3.0]]"),
        /** A list of tensors that take part in promotion. */
        OPERANDS("a list of tensors", "[[1.0, 2.0], [3.0, 4.0]]"),
        /** A tensor that keeps its dtype. */
        TENSOR("a tensor", "[[4.0, 1.0], [1.0, 3.0]]"),
        INDEX("an int64 or int32 tensor", "[[1, 0], [0, 0]]"),
        MASK("a bool tensor", "[[true, false], [false, true]]"),
        NUMBER("a number", "3.0"),
        NUMBERS("a list of numbers", "[0.0, 4.0]"),
        INTEGER("an integer", "1"),
        INTEGERS("a list of integers", "[2, 2]"),
        FLAG("true or false", "true"),
        TEXT("a string", "''"),
        DTYPE("a dtype", "'int32'"),
        ORDER("a number, 'fro' or 'nuc'", "2"),
        DIM("a dimension's number or name", "0"),
        DIMS("a list of dimension numbers or names", "[1, 0]"),
        /** An integer, or a tensor that takes part in promotion. */
        BINS("a count or a tensor of edges", "2"),
        /** A list of integers, or of tensors that take part in promotion. */
        BINS_PER_AXIS("a list of counts or of tensors of edges", "[2, 2]");

        private final String description;
        private final String example;

        Type(String description, String example) {
            this.description = description;
            this.example = example;
        }

        public String description() {
            return description;
        }

        /** Tells whether the parameter always takes one tensor. */
        public boolean isTensor() {
            return this == OPERAND || this == TENSOR || this == INDEX || this == MASK;
        }

        /** Returns a required parameter of this type. */
        Parameter named(String name) {
            return new Parameter(name, this, true, null, example);
        }
    }

    static final Parameter SELF = Type.OPERAND.named("self");
    static final Parameter OTHER = Type.OPERAND.named("other");
    static final Parameter DIM = Type.DIM.named("dim");
    static final Parameter KEEPDIM = Type.FLAG.named("keepdim").or(false);
    static final Parameter RESULT_DTYPE = Type.DTYPE.named("dtype").optional();

    /** Returns this parameter with a default. */
    Parameter or(Object value) {
        return new Parameter(name, type, false, Coercion.accept(this, value), example);
    }

    /** Returns this parameter as one that may be absent. */
    Parameter optional() {
        return new Parameter(name, type, false, null, example);
    }

    Parameter shownAs(String value) {
        return new Parameter(name, type, required, defaultValue, value);
    }

    @Override
    public String toString() {
        return required ? name : name + "=" + defaultValue;
    }
}
