package io.sparktensor.spark.catalyst;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.spark.catalyst.encoding.Encoding;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.types.DataTypes;

/**
 * A client's infix operators, whose meaning depends on types that only analysis knows. Plain values are compared and
 * combined as in SQL, so that a condition still joins, is pushed down and guards what follows it.
 */
final class InfixOperators {
    private static final Map<String, String> CONDITIONS = Map.of(
            "eq",
            "=",
            "lt",
            "<",
            "le",
            "<=",
            "gt",
            ">",
            "ge",
            ">=",
            "logical_and",
            "and",
            "logical_or",
            "or",
            "logical_not",
            "not");
    private static final Map<String, String> ARITHMETIC = Map.of("add", "+", "sub", "-", "mul", "*", "div", "/");

    private InfixOperators() {}

    /** Takes the name of the operator on tensors, or {@code floor_divide}. */
    static Expression build(String name, List<Expression> operands) {
        List<Encoding> encodings = operands.stream()
                .flatMap(operand -> Encoding.of(operand.dataType()).stream())
                .toList();
        boolean plain = encodings.stream().allMatch(Encoding::isNumber);
        if (plain && name.equals("ne")) {
            return new Not(build("eq", operands));
        }
        String inSql = CONDITIONS.getOrDefault(name, encodings.size() < operands.size() ? ARITHMETIC.get(name) : null);
        if (plain && inSql != null) {
            return (Expression)
                    FunctionRegistry.builtin().lookupFunction(new FunctionIdentifier(inSql), Seqs.of(operands));
        }
        if (name.startsWith("logical_") && encodings.stream().anyMatch(encoding -> encoding.dtype() != DType.BOOL)) {
            throw Kind.DTYPE.error("&, |, ^ and ~ take bools; for numbers call %s", name);
        }
        return name.equals("floor_divide")
                ? call("div", List.of(operands.get(0), operands.get(1), Literal.create("floor", DataTypes.StringType)))
                : call(name, operands);
    }

    private static Expression call(String operator, List<Expression> arguments) {
        return SqlFunctions.named("tensor_" + operator).build(Seqs.of(arguments));
    }
}
