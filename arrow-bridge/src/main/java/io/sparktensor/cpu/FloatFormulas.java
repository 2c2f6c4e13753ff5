package io.sparktensor.cpu;

import static io.sparktensor.program.Primitive.ABS;
import static io.sparktensor.program.Primitive.ADD;
import static io.sparktensor.program.Primitive.DIVIDE;
import static io.sparktensor.program.Primitive.EQUAL;
import static io.sparktensor.program.Primitive.EXP;
import static io.sparktensor.program.Primitive.EXPM1;
import static io.sparktensor.program.Primitive.LESS;
import static io.sparktensor.program.Primitive.MAXIMUM;
import static io.sparktensor.program.Primitive.MINIMUM;
import static io.sparktensor.program.Primitive.MULTIPLY;
import static io.sparktensor.program.Primitive.NEGATE;
import static io.sparktensor.program.Primitive.ROUND;
import static io.sparktensor.program.Primitive.SQRT;
import static io.sparktensor.program.Primitive.SUBTRACT;
import static io.sparktensor.program.Primitive.TRUNCATE;
import static io.sparktensor.program.Primitive.WHERE;

import io.sparktensor.program.Primitive;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Functions of floats whose textbook formula, taken in doubles, has digits to spare. On doubles the same formulas would
 * lose a few, so those keep their scalar functions.
 */
final class FloatFormulas extends Formulas {
    /** The asymptotic series of digamma has eleven digits from here on. */
    private static final int DIGAMMA_SHIFT = 6;

    FloatFormulas(StepList steps) {
        super(steps);
    }

    @Override
    Tile apply(Primitive primitive, Tile... operands) {
        BinaryOperator<Tile> formula = operands[0].lane == Lane.FLOAT ? formula(primitive) : null;
        if (formula == null) {
            return super.apply(primitive, operands);
        }
        Tile x = steps.convert(operands[0], Lane.DOUBLE);
        Tile y = operands.length == 1 ? x : steps.convert(operands[1], Lane.DOUBLE);
        return steps.completed(steps.convert(formula.apply(x, y), Lane.FLOAT), primitive, operands);
    }

    private @Nullable BinaryOperator<Tile> formula(Primitive primitive) {
        return switch (primitive) {
            case POWER -> this::power;
            case FMOD -> this::fmod;
            case HYPOT -> (x, y) -> apply(SQRT, apply(ADD, square(x), square(y)));
            case ATAN2 -> this::angle;
            case ATAN -> (x, y) -> angle(x, constant(1, x));
            case ASIN -> (x, y) -> angle(x, otherSide(x));
            case ACOS -> (x, y) -> angle(otherSide(x), x);
            case TAN -> (x, y) -> apply(DIVIDE, sine(x, 0), sine(x, 0.5));
            case SINH -> (x, y) -> sinh(x);
            case COSH -> (x, y) -> cosh(x);
            case DIGAMMA -> (x, y) -> digamma(x);
            default -> null;
        };
    }

    /** A square is a product, so that it has the bits that {@link TileCompiler} gives it for a constant exponent. */
    private Tile power(Tile base, Tile exponent) {
        Tile size = apply(EXP, apply(MULTIPLY, exponent, log(apply(ABS, base))));
        Tile odd = onlyWhere(isWhole(exponent), apply(NEGATE, size));
        Tile ofNegative = apply(WHERE, isWhole(apply(MULTIPLY, exponent, 0.5)), size, odd);
        return apply(
                WHERE, apply(EQUAL, exponent, 2), square(base), apply(WHERE, apply(LESS, base, 0), ofNegative, size));
    }

    /** Exact, as long as the product of the quotient and a float fits a double. */
    private Tile fmod(Tile x, Tile y) {
        Tile quotient = apply(TRUNCATE, apply(DIVIDE, x, y));
        Tile rest = apply(SUBTRACT, x, apply(MULTIPLY, quotient, y));
        Tile signed = apply(WHERE, apply(EQUAL, rest, 0), apply(MULTIPLY, x, 0), rest);
        return onlyWhere(apply(LESS, apply(ABS, quotient), 0x1p26), signed);
    }

    /** Folds the point into the first octant, and halves its angle for the series. */
    private Tile angle(Tile y, Tile x) {
        Tile height = apply(ABS, y);
        Tile width = apply(ABS, x);
        Tile slope = apply(DIVIDE, apply(MINIMUM, height, width), apply(MAXIMUM, height, width));
        Tile halved = apply(DIVIDE, slope, apply(ADD, apply(SQRT, apply(ADD, square(slope), 1)), 1));
        Tile octant =
                apply(MULTIPLY, apply(ADD, halved, halved), steps.polynomial(Polynomial.ARCTANGENT, square(halved)));
        Tile quadrant = apply(WHERE, apply(LESS, width, height), apply(SUBTRACT, Math.PI / 2, octant), octant);
        return signedAs(y, apply(WHERE, apply(LESS, x, 0), apply(SUBTRACT, Math.PI, quadrant), quadrant));
    }

    private Tile otherSide(Tile x) {
        return apply(SQRT, apply(SUBTRACT, 1, square(x)));
    }

    private Tile sinh(Tile x) {
        Tile excess = apply(EXPM1, apply(ABS, x));
        return signedAs(x, apply(MULTIPLY, apply(ADD, excess, apply(DIVIDE, excess, apply(ADD, excess, 1))), 0.5));
    }

    private Tile cosh(Tile x) {
        Tile growth = apply(EXP, x);
        return apply(MULTIPLY, apply(ADD, growth, apply(DIVIDE, 1, growth)), 0.5);
    }

    /** Leaves negative arguments, and those near the root, to the scalar function. */
    private Tile digamma(Tile x) {
        Tile shifted = apply(ADD, x, DIGAMMA_SHIFT);
        Tile reciprocal = apply(DIVIDE, 1, shifted);
        Tile series = apply(MULTIPLY, reciprocal, steps.polynomial(Polynomial.DIGAMMA, square(reciprocal)));
        Tile value = apply(SUBTRACT, log(shifted), apply(MULTIPLY, reciprocal, apply(ADD, series, 0.5)));
        for (int step = 0; step < DIGAMMA_SHIFT; step++) {
            value = apply(SUBTRACT, value, apply(DIVIDE, 1, apply(ADD, x, step)));
        }
        return onlyWhere(apply(LESS, 0, x), onlyWhere(apply(LESS, 1e-2, apply(ABS, value)), value));
    }

    /** The reciprocal shows the sign of a zero. */
    private Tile signedAs(Tile x, Tile size) {
        return apply(WHERE, apply(LESS, apply(ADD, x, apply(DIVIDE, 1, x)), 0), apply(NEGATE, size), size);
    }

    private Tile isWhole(Tile x) {
        return apply(EQUAL, x, apply(ROUND, x));
    }

    private Tile square(Tile x) {
        return apply(MULTIPLY, x, x);
    }
}
