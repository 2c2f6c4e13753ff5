package io.sparktensor.cpu.simd;

import static jdk.incubator.vector.VectorOperators.EQ;
import static jdk.incubator.vector.VectorOperators.LE;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.NE;

import io.sparktensor.cpu.Kernel;
import io.sparktensor.cpu.Tile;
import io.sparktensor.program.Primitive;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** The primitives on doubles that are one vector instruction, or nearly. */
final class DoubleKernels {
    static final VectorSpecies<Double> SPECIES = VectorSpecies.of(double.class, SimdKernels.SHAPE);
    static final int LANES = SPECIES.length();

    private DoubleKernels() {}

    static @Nullable Kernel of(Primitive primitive) {
        return switch (primitive) {
            case NEGATE -> DoubleKernels::negate;
            case ABS -> DoubleKernels::abs;
            case SQRT -> DoubleKernels::sqrt;
            case ADD -> DoubleKernels::add;
            case SUBTRACT -> DoubleKernels::subtract;
            case MULTIPLY -> DoubleKernels::multiply;
            case DIVIDE -> DoubleKernels::divide;
            case MAXIMUM -> DoubleKernels::maximum;
            case MINIMUM -> DoubleKernels::minimum;
            case EQUAL -> DoubleKernels::equal;
            case NOT_EQUAL -> DoubleKernels::notEqual;
            case LESS -> DoubleKernels::less;
            case LESS_EQUAL -> DoubleKernels::lessEqual;
            case WHERE -> DoubleKernels::where;
            default -> null;
        };
    }

    static DoubleVector load(Tile tile, int position) {
        return DoubleVector.fromArray(SPECIES, tile.doubles, tile.offset + position);
    }

    private static void negate(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).neg().intoArray(out.doubles, out.offset + i);
        }
    }

    private static void abs(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).abs().intoArray(out.doubles, out.offset + i);
        }
    }

    private static void sqrt(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).sqrt().intoArray(out.doubles, out.offset + i);
        }
    }

    private static void add(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).add(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void subtract(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).sub(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void multiply(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).mul(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void divide(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).div(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void maximum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).max(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void minimum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).min(load(b, i)).intoArray(out.doubles, out.offset + i);
        }
    }

    private static void equal(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            DoubleVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(EQ, load(b, i)))
                    .intoArray(out.doubles, out.offset + i);
        }
    }

    private static void notEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            DoubleVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(NE, load(b, i)))
                    .intoArray(out.doubles, out.offset + i);
        }
    }

    private static void less(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            DoubleVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LT, load(b, i)))
                    .intoArray(out.doubles, out.offset + i);
        }
    }

    private static void lessEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            DoubleVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LE, load(b, i)))
                    .intoArray(out.doubles, out.offset + i);
        }
    }

    private static void where(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(b, i)
                    .blend(load(c, i), load(a, i).compare(EQ, DoubleVector.zero(SPECIES)))
                    .intoArray(out.doubles, out.offset + i);
        }
    }
}
