package io.sparktensor.spark.catalyst;

import static io.sparktensor.spark.catalyst.SqlFunction.optional;
import static io.sparktensor.spark.catalyst.SqlFunction.required;

import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.ops.Parameter;
import io.sparktensor.ops.Signature;
import io.sparktensor.spark.catalyst.function.Argument;
import io.sparktensor.spark.catalyst.function.Conversion;
import io.sparktensor.spark.catalyst.function.Conversion.Purpose;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StringType;

/** The functions that build, open and print a tensor. */
final class ConversionFunctions {
    private static final Parameter TENSOR = required("t", Parameter.Type.TENSOR);
    private static final int SHAPE = 1;
    private static final int NAMES = 2;

    private ConversionFunctions() {}

    static List<SqlFunction> all(boolean lenient) {
        return List.of(
                declare(
                        Purpose.BUILD,
                        lenient,
                        "A tensor struct of row-major data, under its own shape or another in which one size may be -1.",
                        "[1, 2, 3, 4], [2, 2]",
                        required("data", Parameter.Type.TENSOR),
                        optional("shape", Parameter.Type.INTEGERS, null),
                        optional("names", Parameter.Type.DIMS, null)),
                declare(Purpose.SHAPE, lenient, "The sizes of a tensor.", "[[1, 2, 3], [4, 5, 6]]", TENSOR),
                declare(
                        Purpose.DATA,
                        lenient,
                        "The elements as a flat array, in row-major order.",
                        "[[1, 2], [3, 4]]",
                        TENSOR),
                declare(
                        Purpose.VECTOR,
                        lenient,
                        "A tensor of one dimension as a dense MLlib vector.",
                        "[1, 2]",
                        TENSOR),
                declare(
                        Purpose.FORMAT,
                        lenient,
                        "A tensor as text, with `precision` significant digits; past 1000 elements, its corners.",
                        "[[1.5, 2.25], [3.0, 4.0]], precision => 2",
                        TENSOR,
                        optional("precision", Parameter.Type.INTEGER, null),
                        optional("separator", Parameter.Type.TEXT, null),
                        optional("width", Parameter.Type.INTEGER, null),
                        optional("dtype", Parameter.Type.DTYPE, null)));
    }

    private static SqlFunction declare(
            Purpose purpose, boolean lenient, String summary, String example, Parameter... parameters) {
        return new SqlFunction(
                new Signature(purpose.function(lenient), List.of(parameters)),
                summary + SqlFunctions.note(lenient),
                "SELECT %s(" + example + ")",
                SqlFunction.unlessNull(binding -> bind(purpose, lenient, binding, parameters.length)));
    }

    private static Expression bind(Purpose purpose, boolean lenient, Binding binding, int places) {
        List<Argument> arguments = binding.arguments();
        if (purpose == Purpose.FORMAT) {
            // Refuses constant options that are wrong.
            Conversion.printer(IntStream.range(0, places)
                    .mapToObj(position ->
                            position == 0 ? null : binding.constant(position).orElse(null))
                    .toArray());
        }
        int given = arguments.get(0).input().encodings().get(0).rank();
        if (purpose == Purpose.VECTOR && given != 1 && given != Knowledge.UNKNOWN) {
            throw Kind.SHAPE.error("t must have one dimension, not %d; flatten it first", given);
        }
        int rank = purpose == Purpose.BUILD ? builtRank(binding) : Knowledge.UNKNOWN;
        return new TensorExpression(new Conversion(purpose, lenient, arguments, rank), binding.children());
    }

    private static int builtRank(Binding binding) {
        if (binding.has(NAMES)
                && !Inputs.isListOf(binding.expression(NAMES).dataType(), StringType.class::isInstance)) {
            throw Kind.ARGUMENT.error(
                    "names must be a list of strings, not %s",
                    binding.expression(NAMES).dataType().sql());
        }
        return binding.has(SHAPE)
                ? Knowledge.length(binding.expression(SHAPE))
                : binding.argument(0).input().encodings().get(0).rank();
    }
}
